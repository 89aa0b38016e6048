"""train and info."""

import json
import logging
from typing import TYPE_CHECKING

import click

from ubiu_proj.base.errors import UsageError
from ubiu_proj.cli import options

if TYPE_CHECKING:
    from ubiu_proj.configuration.settings import Config

log = logging.getLogger(__name__)


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--lang", "langs", metavar="L", multiple=True, required=True, help=f"{options.LANGUAGE} One, or one an input."
)
@options.config
@click.option("--from", "start", metavar="MODEL|none", help="For --config accurate or large: the model to go on from.")
@click.option("--keep-sentences", is_flag=True, help="Store the examples' sentences, to show with precedents.")
@options.engine
@options.parser
@options.device
@options.columns
@options.output("The model file.", required=True)
def train(
    data: tuple[str, ...],
    langs: tuple[str, ...],
    config: "Config",
    start: str | None,
    keep_sentences: bool,
    engine: str,
    parser: str | None,
    device: str | None,
    columns: str,
    output: str,
) -> None:
    """Train a model on annotated files or folders."""
    from ubiu_proj.configuration.loading import with_values
    from ubiu_proj.parsing.inputs import annotated_corpora
    from ubiu_proj.store.model_file import save_model
    from ubiu_proj.training import fitting as training

    if start and config.scorer.kind != "neural":
        raise UsageError("--from needs --config accurate; to add to another model, use 'ubiu learn'")
    if start:
        config = with_values(config, {"scorer.start_from": start})
    languages = [name for given in langs for name in given.split(",")]
    corpora = training.parsed_corpora(annotated_corpora(data, languages, columns), parser, device)
    model = training.train(corpora, config, engine, keep_sentences, device)
    save_model(model, output)
    log.info("wrote %s: trained on %s", output, model.about["trained on"])


@click.command()
@click.argument("model")
@options.as_json
def info(model: str, as_json: bool) -> None:
    """Describe a model. MODEL is a file, or a bundled one such as en or accurate."""
    from ubiu_proj.output.description import describe
    from ubiu_proj.output.terminal import printable
    from ubiu_proj.store.bundled import model_path
    from ubiu_proj.store.model_file import load_model

    loaded = load_model(model_path(model))
    facts = describe(loaded)
    if as_json:
        click.echo(json.dumps({**facts, "settings": loaded.config.as_dict()}, ensure_ascii=False))
    else:
        click.echo(printable("\n".join(f"{name:<14} {value}" for name, value in facts.items())))


COMMANDS = [train, info]
