"""demo, resolve, explain and convert."""

import json
import logging
import sys
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import click

from ..errors import UbiuError, UsageError
from ..files import STANDARD_STREAM, shipped
from . import options

log = logging.getLogger(__name__)


@click.command()
def demo() -> None:
    """Train on a small example corpus, resolve a story and show its chains."""
    from ..api import read, train
    from ..report.terminal import coloured_chains

    log.info("Training on the example corpus. The first run also compiles the search, which takes a while.")
    model = train(shipped("examples") / "train.conllu", "en")
    click.echo(coloured_chains(model.resolve(read(shipped("examples") / "story.conllu")[0]).document), nl=False)


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@options.model
@options.output("A file, or a folder for one output an input.", default=STANDARD_STREAM)
@click.option("--to", type=click.Choice([*options.ANNOTATED_FORMATS, "text", "html"]), help="The output's format.")
@options.parser
@options.columns
@options.engine
@options.workers
def resolve(
    inputs: tuple[str, ...],
    model: str | None,
    lang: str | None,
    force: bool,
    output: str,
    to: str | None,
    parser: str | None,
    columns: str,
    engine: str,
    jobs: int | None,
    scheduler: str | None,
) -> int:
    """Find the chains in files, folders or standard input (-): parsed documents or plain text."""
    from ..batch import Job, resolve_to_file, resolve_to_folder
    from ..parallel import Workers

    options.protect(output, model)
    job = Job(options.chosen_resolver(model, lang, force, engine), to, parser, columns)
    workers = Workers(jobs, scheduler)
    several = len(inputs) > 1 or Path(inputs[0]).is_dir()
    unnamed = output != STANDARD_STREAM and not Path(output).suffix and not Path(output).exists()
    if output.endswith("/") or Path(output).is_dir() or (several and unnamed):
        from ..bundled import model_path

        stat = model_path(model, lang).stat()
        signature = json.dumps([stat.st_size, stat.st_mtime_ns, job.resolver.language.sources, to, parser, columns])
        failures = resolve_to_folder(job, inputs, Path(output), workers, signature)
    else:
        on_screen = output == STANDARD_STREAM and sys.stdout.isatty()
        job.format = to or ("terminal" if on_screen else None)
        job.name = output
        failures = resolve_to_file(job, inputs, output, workers)
    if failures and several:
        log.error("%d of the files could not be resolved; the others are written", failures)
    return int(failures > 0)


@click.command()
@click.argument("input")
@click.argument("mention")
@options.model
@click.option("--document", "name", metavar="NAME", help="Look only in this document.")
@click.option(
    "--corpus", multiple=True, metavar="DATA", help="The training corpus, to show precedents in their sentences."
)
@click.option("--candidates", type=click.IntRange(0), default=5, show_default=True)
@click.option("--precedents", type=click.IntRange(0), default=3, show_default=True)
@options.parser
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
    parser: str | None,
    as_json: bool,
) -> None:
    """Show why a mention was linked, or was not.

    MENTION is SENTENCE:WORD, such as 3:12, where the sentence is a number or an id; or a word, such as 'she', for
    each place where it stands. The JSON holds all candidates and all examples that voted.
    """
    from ..formats import read_corpus, split_documents
    from ..inputs import parsed_document
    from ..report.explanation import Explainer, nodes_named
    from ..report.terminal import explanation_lines, printable

    resolver = options.chosen_resolver(model, lang, force)
    documents = (parsed_document(raw, resolver.language, parser) for raw in split_documents(input))
    places = ((document, nodes_named(document, mention)) for document in documents if name in (None, document.name))
    document, nodes = next(((document, nodes) for document, nodes in places if nodes), (None, []))
    if document is None:
        raise UbiuError(f"{input}: found no '{mention}'; give a word of the text, or SENTENCE:WORD such as 2:1")
    explainer = Explainer(resolver, resolver.run([document]), read_corpus(corpus) if corpus else ())
    explanations = [explanation for node in nodes for explanation in explainer.explain_word(0, node)]
    if as_json:
        click.echo(json.dumps(list(map(asdict, explanations)), ensure_ascii=False))
    else:
        click.echo(
            printable("\n\n".join("\n".join(explanation_lines(e, candidates, precedents)) for e in explanations))
        )


@click.command()
@click.argument("input")
@options.output("The converted file.", required=True)
@click.option("--to", type=click.Choice(options.ANNOTATED_FORMATS), help="The output's format.")
@options.columns
def convert(input: str, output: str, to: str | None, columns: str) -> None:
    """Convert between CoNLL-U, SemEval-2010, CoNLL-2012 and jsonlines."""
    from ..formats import input_files, output_format, read_documents, write_documents

    options.protect(output, input)
    documents = (document for file in input_files(input) for document in read_documents(file, columns))
    first = next(documents, None)
    format = to or output_format(output, first.format if first else "conllu")
    if format not in options.ANNOTATED_FORMATS:
        raise UsageError(f"convert cannot write {format}; choose a format with --to, or use 'ubiu resolve'")
    write_documents(chain([first] if first else [], documents), output, format)
