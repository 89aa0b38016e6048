"""Options that several commands share."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from ubiu_proj.base.files import STANDARD_STREAM
from ubiu_proj.base.heap import ask_for_large_pages
from ubiu_proj.base.overwriting import note_output
from ubiu_proj.base.parallel import Workers

if TYPE_CHECKING:
    from ubiu_proj.configuration.settings import Config
    from ubiu_proj.resolve.loading import Resolvers

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
ANNOTATED_FORMATS = ["conllu", "semeval", "conll2012", "jsonl", "webanno", "sacr"]


def _together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def gathered(name: str, make: Callable[..., Any]) -> Decorator:
    """In place of the options that `make` takes, the command gets what it makes of them, as the argument `name`."""
    taken = inspect.signature(make).parameters

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def call(**given: Any) -> Any:
            made = make(**{key: given.pop(key) for key in taken if key in given})
            return command(**given, **{name: made})

        return call

    return decorate


def _resolvers(
    model: str | None, lang: str | None, force: bool, parser: str | None, device: str | None, engine: str = "native"
) -> "Resolvers":
    from ubiu_proj.resolve.loading import Resolvers

    ask_for_large_pages()
    return Resolvers(model, lang, engine, force, parser, device)


def _config(config_name: str, settings: Iterable[str]) -> "Config":
    from ubiu_proj.configuration.loading import load_config, parse_settings, with_values

    return with_values(load_config(config_name), parse_settings(settings))


def _announce(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value and value != STANDARD_STREAM:
        note_output(value)
    return value


def output(help: str, **settings: Any) -> Decorator:
    return click.option("-o", "--output", metavar="PATH", help=help, callback=_announce, **settings)


LANGUAGE = "A language code, or the path of a language module."
engine = click.option("--engine", type=click.Choice(["native", "timbl"]), default="native", help="The k-NN engine.")
parser = click.option("--parser", metavar="reader|spacy[:NAME]", help="Parse the words afresh.")
device = click.option(
    "--device", type=click.Choice(["cpu", "cuda"]), help="Where the encoder runs. By default a GPU, if one works."
)
columns = click.option(
    "--columns", type=click.Choice(["gold", "predicted"]), default="gold", help="Which SemEval-2010 columns to read."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
corpus = click.option(
    "--corpus", multiple=True, metavar="DATA", help="The training corpus, to show similar cases in their sentences."
)
gold_mentions = click.option("--gold-mentions", is_flag=True, help="Use the data's own mentions.")
force = click.option("--force", is_flag=True, help="Accept input that does not look like the model's language or tags.")
model = _together(
    click.option(
        "-m",
        "--model",
        metavar="MODEL",
        help="fast, accurate, large or a model file. By default accurate for plain text, and fast for parsed input.",
    ),
    click.option("--lang", metavar="L", help=f"{LANGUAGE} By default it is identified."),
    force,
)
resolvers = _together(model, parser, device, gathered("resolvers", _resolvers))
config = _together(
    click.option("--config", "config_name", metavar="NAME|FILE", default="default", show_default=True),
    click.option(
        "--set", "settings", metavar="KEY=VALUE", multiple=True, help="Change a setting of the configuration."
    ),
    gathered("config", _config),
)
scoring = _together(
    click.option("--match", type=click.Choice(["head", "exact", "partial"]), default="head", show_default=True),
    click.option("--singletons", is_flag=True, help="Score entities of one mention too."),
)
workers = _together(
    click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="Use N processes of one thread each."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster."),
    gathered("workers", Workers),
)
