"""learn."""

import logging

import click

from ubiu_proj.base.errors import UsageError
from ubiu_proj.base.overwriting import replaceable
from ubiu_proj.cli import options

log = logging.getLogger(__name__)


@click.command()
@click.argument("model")
@click.argument("corrected", nargs=-1)
@options.output("The new model. It may be MODEL itself.", required=True)
@click.option(
    "--forget", metavar="DOCUMENT", multiple=True, help="Remove what was learned from the document of this name."
)
@click.option("--lang", metavar="L", help="The documents' language. By default it is identified.")
@click.option("--keep-sentences", is_flag=True, help="Store the documents' words too, to show in precedents.")
@options.force
@options.device
def learn(
    model: str,
    corrected: tuple[str, ...],
    output: str,
    forget: tuple[str, ...],
    lang: str | None,
    keep_sentences: bool,
    force: bool,
    device: str | None,
) -> None:
    """Add corrected documents to a model's memory. MODEL is a file, or fast, accurate or large."""
    from ubiu_proj.formats import read_corpus
    from ubiu_proj.resolve.loading import Resolvers
    from ubiu_proj.store.model_file import save_model
    from ubiu_proj.training import learning

    if not corrected and not forget:
        raise UsageError("give corrected documents to learn, or --forget DOCUMENT")
    documents = read_corpus(corrected) if corrected else []
    with replaceable(model):
        resolver = Resolvers(model, lang, force=force, device=device).for_corrected(documents)
    changed = learning.forget(resolver.model, forget)
    if documents:
        changed = learning.learn(resolver.with_model(changed), resolver.parsed(documents), keep_sentences)
    save_model(changed, output)
    log.info("wrote %s; documents learned: %d", output, len(learning.learned_documents(changed)))


COMMANDS = [learn]
