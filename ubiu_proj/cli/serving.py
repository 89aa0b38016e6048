"""serve."""

import logging

import click

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.cli import options

log = logging.getLogger(__name__)
#: It is long enough for its language to be identified, and to need the advisers and the compiled kernels.
_FIRST_TEXT = "Maria bought a lamp at the market yesterday, and she put it on her desk. " * 40


@click.command()
@options.model
@options.device
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one.")
def serve(model: str | None, lang: str | None, force: bool, device: str | None, host: str, port: int) -> None:
    """Answer POST /resolve over HTTP, as `resolve --to jsonl` does. /openapi.json describes it."""
    import socket

    from ubiu_proj.api.model import load
    from ubiu_proj.api.server import server_of
    from ubiu_proj.encoding.tokenising import Tokeniser

    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        raise UbiuError(f"cannot listen on {host}, port {port}: {error.strerror}; give another --port") from None
    with listener:
        Tokeniser.starts_whole = True
        loaded = load(model, lang=lang, force=force, device=device)
        loaded.resolve(_FIRST_TEXT).to_dict()  # all must be loaded before the health check says so
        server = server_of(loaded, listener)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        log.info("UBIU is ready at this address; stop it with Ctrl+C.")
        click.echo(f"http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}")
        server.run()


COMMANDS = [serve]
