"""edit."""

import logging
from typing import TYPE_CHECKING

import click

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.overwriting import guarding
from ubiu_proj.cli import options

if TYPE_CHECKING:
    from ubiu_proj.resolve.loading import Resolvers

log = logging.getLogger(__name__)


@click.command()
@click.argument("input")
@options.resolvers
@options.output("The CoNLL-U file that every edit is saved to. If it exists, work goes on from it.", required=True)
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Without it, any free port.")
@options.corpus
def edit(input: str, resolvers: "Resolvers", output: str, port: int, corpus: tuple[str, ...]) -> None:
    """Correct chains in a browser, and let the model learn from them.

    INPUT is a file or a folder. Plain text and documents without mentions are resolved first; annotated ones open as
    they are. The editor can be reached only from this machine, at the address that it prints.
    """
    import secrets
    import socket

    from waitress import create_server

    from ubiu_proj.formats import read_corpus
    from ubiu_proj.parsing.inputs import opened
    from ubiu_proj.text.document import Document
    from ubiu_proj.web.app import LOOPBACK, create_app
    from ubiu_proj.web.opening import read_sources
    from ubiu_proj.web.session import Session

    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UbiuError(f"cannot listen on port {port}: {error.strerror}; give another --port, or none") from None
    with listener:
        sources = read_sources(input, output)
        first = opened(sources.given[0])
        resolver = resolvers.for_corrected([first]) if isinstance(first, Document) else resolvers.for_input(first)
        session, token = Session(resolver, sources, read_corpus(corpus) if corpus else ()), secrets.token_hex(16)
        server = create_server(create_app(session, token), sockets=[listener])
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # requests take turns anyway
        log.info("Open this address in a browser. Each edit is saved to %s at once; stop with Ctrl+C.", output)
        click.echo(f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}")
        with guarding():  # the inputs are read; in a long sitting their files may go and their identities recur
            server.run()


COMMANDS = [edit]
