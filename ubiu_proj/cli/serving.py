"""serve."""

import logging

import click

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.threads import thread_count
from ubiu_proj.cli import options

log = logging.getLogger(__name__)
#: Further processes would take memory, and leave each of a few clients a batch of its own.
_MOST_JOBS = 4


@click.command()
@options.model
@options.device
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free one.")
@click.option(
    "--jobs",
    type=click.IntRange(1, 32),
    metavar="N",
    help=f"Use N processes. By default one a core, up to {_MOST_JOBS}.",
)
def serve(
    model: str | None, lang: str | None, force: bool, device: str | None, host: str, port: int, jobs: int | None
) -> None:
    """Answer POST /resolve over HTTP, as `resolve --to jsonl` does. /openapi.json describes it."""
    import socket

    from ubiu_proj.api.model import load
    from ubiu_proj.api.server import server_of
    from ubiu_proj.encoding.encoder import usable_device
    from ubiu_proj.encoding.tokenising import Tokeniser

    is_ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        raise UbiuError(f"cannot listen on {host}, port {port}: {error.strerror}; give another --port") from None
    Tokeniser.starts_whole = True
    # A forked process cannot use its parent's GPU.
    jobs = 1 if usable_device(device) == "cuda" else jobs or min(thread_count(), _MOST_JOBS)
    with listener, server_of(load(model, lang=lang, force=force, device=device), listener, jobs) as server:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        log.info("UBIU is ready at this address; stop it with Ctrl+C.")
        click.echo(f"http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}")
        server.run()


COMMANDS = [serve]
