"""train, learn and info."""

import json
import logging

import click

from ..errors import UsageError
from . import options

log = logging.getLogger(__name__)


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--lang", "langs", metavar="L", multiple=True, required=True, help=f"{options.LANGUAGE} One, or one an input."
)
@options.config
@options.engine
@options.parser
@options.columns
@options.output("The model file.", required=True)
def train(
    data: tuple[str, ...],
    langs: tuple[str, ...],
    config_name: str,
    settings: tuple[str, ...],
    engine: str,
    parser: str | None,
    columns: str,
    output: str,
) -> None:
    """Train a model on annotated files or folders."""
    from .. import training
    from ..inputs import annotated_corpora
    from ..model_file import save_model

    options.protect(output, *data, config_name, *langs)
    config = options.chosen_config(config_name, settings)
    languages = [name for given in langs for name in given.split(",")]
    model = training.train(annotated_corpora(data, languages, parser, columns), config, engine)
    save_model(model, output)
    log.info("wrote %s: trained on %s", output, model.about["trained on"])


@click.command()
@click.argument("model")
@click.argument("corrected", nargs=-1)
@options.output("The new model. It may be MODEL itself.", required=True)
@click.option(
    "--forget", metavar="DOCUMENT", multiple=True, help="Remove what was learned from the document of this name."
)
@click.option("--lang", metavar="L", help="The documents' language, for a model of several.")
@options.force
def learn(
    model: str, corrected: tuple[str, ...], output: str, forget: tuple[str, ...], lang: str | None, force: bool
) -> None:
    """Add corrected documents to a model's memory. MODEL is a file, or a bundled model such as en."""
    from .. import learning
    from ..formats import read_corpus
    from ..model_file import save_model

    if not corrected and not forget:
        raise UsageError("give corrected documents to learn, or --forget DOCUMENT")
    options.protect(output, *corrected)
    resolver = options.chosen_resolver(model, lang, force)
    changed = learning.forget(resolver.model, forget)
    if corrected:
        changed = learning.learn(resolver.with_model(changed), read_corpus(corrected))
    save_model(changed, output)
    log.info("wrote %s, which has learned %d documents", output, len(learning.learned_documents(changed)))


@click.command()
@click.argument("model")
@options.as_json
def info(model: str, as_json: bool) -> None:
    """Describe a model file, or a bundled model such as en or universal."""
    from ..bundled import model_path
    from ..description import describe
    from ..model_file import load_model
    from ..report.terminal import printable

    loaded = load_model(model_path(model))
    facts = describe(loaded)
    if as_json:
        click.echo(json.dumps({**facts, "settings": loaded.config.as_dict()}, ensure_ascii=False))
    else:
        click.echo(printable("\n".join(f"{name:<15}{value}" for name, value in facts.items())))
