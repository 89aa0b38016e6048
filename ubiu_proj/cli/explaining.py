"""explain."""

import json
from dataclasses import asdict

import click

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.cli import options


@click.command()
@click.argument("input")
@click.argument("mention")
@options.model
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
@options.parser
@options.device
@options.as_json
def explain(
    input: str,
    mention: str,
    model: str | None,
    lang: str | None,
    force: bool,
    name: str | None,
    corpus: tuple[str, ...],
    candidates: int,
    precedents: int,
    votes: bool,
    words: bool,
    parser: str | None,
    device: str | None,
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
    from ubiu_proj.resolve.loading import Resolvers

    resolvers = Resolvers(model, lang, force=force, parser=parser, device=device)
    for source in map(opened, split_documents(input)):
        if name in (None, source.name or document_name(input)):
            resolver = resolvers.for_input(source)
            (document,) = resolver.parsed([source])
            if nodes := nodes_named(document, mention):
                break
    else:
        raise UbiuError(f"{input}: found no '{mention}'; give a word of the text, or SENTENCE:WORD such as 2:1")
    explainer = Explainer(resolver, resolver.run([document]), read_corpus(corpus) if corpus else ())
    explanations = [
        explanation
        for node in nodes
        for explanation in explainer.explain_word(0, node, precedents, votes or as_json, words)
    ]
    if as_json:
        click.echo(json.dumps(list(map(asdict, explanations)), ensure_ascii=False))
    else:
        click.echo(
            printable("\n\n".join("\n".join(explanation_lines(e, candidates, precedents)) for e in explanations))
        )


COMMANDS = [explain]
