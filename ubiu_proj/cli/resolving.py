"""demo and resolve."""

import json
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ubiu_proj import __version__
from ubiu_proj.base.files import STANDARD_STREAM, shipped
from ubiu_proj.base.parallel import Workers
from ubiu_proj.cli import options
from ubiu_proj.rewriting.settings import MIN_CONFIDENCE, RewriteSettings, parse_chunking

if TYPE_CHECKING:
    from ubiu_proj.resolve.loading import Resolvers

log = logging.getLogger(__name__)


@click.command()
def demo() -> None:
    """Train on a small corpus, and show a story's chains."""
    from ubiu_proj.api.model import read, train
    from ubiu_proj.output.terminal import coloured_chains

    log.info("Training on the example corpus.")
    model = train(shipped("examples") / "train.conllu", "en")
    click.echo(coloured_chains(model.resolve(read(shipped("examples") / "story.conllu")[0]).document), nl=False)


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@options.resolvers
@options.output("A file, or a folder for one output an input.", default=STANDARD_STREAM)
@click.option("--to", type=click.Choice([*options.ANNOTATED_FORMATS, "text", "html"]), help="The output's format.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=MIN_CONFIDENCE,
    show_default=True,
    metavar="P",
    help="Replace a pronoun only if the replacement is at least this likely right.",
)
@click.option("--only-distant", is_flag=True, help="Leave a pronoun whose name is in its sentence.")
@click.option("--pronouns-only", is_flag=True, help="Replace no descriptions or short names.")
@click.option(
    "--chunk",
    multiple=True,
    metavar="SIZE|START-END,...",
    help="Name each entity once a chunk: of up to SIZE characters, of a sentence if SIZE is 1, or of these ranges.",
    callback=lambda context, option, given: parse_chunking(given),
)
@options.gathered("rewriting", RewriteSettings)
@click.option("--text-key", default="text", metavar="KEY", help="The key of jsonlines that holds the text.")
@options.columns
@options.engine
@options.workers
def resolve(
    inputs: tuple[str, ...],
    resolvers: "Resolvers",
    output: str,
    to: str | None,
    rewriting: RewriteSettings,
    text_key: str,
    columns: str,
    workers: Workers,
) -> int:
    """Find the chains in plain or parsed text. INPUT is a file, a folder, or - for standard input."""
    from ubiu_proj.api.files import Job, resolve_to_file, resolve_to_folder

    job = Job(resolvers, to, columns, rewriting=rewriting, text_key=text_key)
    several = len(inputs) > 1 or Path(inputs[0]).is_dir()
    unnamed = output != STANDARD_STREAM and not Path(output).suffix and not Path(output).exists()
    if output.endswith("/") or Path(output).is_dir() or (several and unnamed):
        signature = json.dumps([__version__, resolvers.signature(), to, columns, text_key, vars(rewriting)])
        failures = resolve_to_folder(job, inputs, Path(output), workers, signature)
        outcome = "the others are written"
    else:
        on_screen = output == STANDARD_STREAM and sys.stdout.isatty() and rewriting == RewriteSettings()
        job.format = to or ("terminal" if on_screen else None)
        job.name = output
        failures = resolve_to_file(job, inputs, output, workers)
        outcome = "the others are written" if output == STANDARD_STREAM else f"so {output} is not written"
    if failures.records:
        log.error("%d of the records could not be resolved; in jsonlines they have an error key", failures.records)
    if failures.files and several:
        log.error("%d of the files could not be resolved; %s", failures.files, outcome)
    return int(any(failures))


COMMANDS = [demo, resolve]
