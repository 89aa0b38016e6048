"""explain."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.cli import options

if TYPE_CHECKING:
    from ubiu_proj.resolve.loading import Resolvers


@click.command()
@click.argument("input")
@click.argument("mention")
@options.resolvers
@click.option("--document", "name", metavar="NAME", help="Look only in this document.")
@options.corpus
@click.option("--candidates", type=click.IntRange(0), default=5, show_default=True, help="How many to show.")
@click.option(
    "--precedents", type=click.IntRange(0), default=3, show_default=True, help="How many similar cases to show."
)
@click.option("--votes", is_flag=True, help="Also show the vote on each candidate, with the features that it went by.")
@click.option(
    "--words", is_flag=True, help="Also mark the words that decided, by hiding each in turn. It takes seconds."
)
@options.as_json
def explain(
    input: str,
    mention: str,
    resolvers: "Resolvers",
    name: str | None,
    corpus: tuple[str, ...],
    candidates: int,
    precedents: int,
    votes: bool,
    words: bool,
    as_json: bool,
) -> None:
    """Show why a mention was linked, or was not.

    MENTION is SENTENCE:WORD, such as 3:12, where the sentence is a number or an id; or a word, such as 'she', for
    each place where it stands. The JSON also holds all candidates and all examples that voted.
    """
    from ubiu_proj.base.files import document_name
    from ubiu_proj.formats import read_corpus, split_documents
    from ubiu_proj.output.terminal import explanation_lines, printable
    from ubiu_proj.parsing.inputs import opened
    from ubiu_proj.reasons.explanation import Explainer, nodes_named

    for source in map(opened, split_documents(input)):
        if name in (None, source.name or document_name(input)):
            resolver = resolvers.for_input(source)
            (document,) = resolver.parsed([source])
            if nodes := nodes_named(document, mention):
                break
    else:
        raise UbiuError(f"{input}: found no '{mention}'; give a word of the text, or SENTENCE:WORD such as 2:1")
    explainer = Explainer(resolver, resolver.run([document]), read_corpus(corpus) if corpus else ())
    explanations = []
    for node in nodes:
        explanations += explainer.explain_word(0, node, precedents, votes or as_json, words)
    if as_json:
        click.echo(json.dumps(list(map(asdict, explanations)), ensure_ascii=False))
    else:
        paragraphs = ("\n".join(explanation_lines(each, candidates, precedents)) for each in explanations)
        click.echo(printable("\n\n".join(paragraphs)))


COMMANDS = [explain]
