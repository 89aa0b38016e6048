"""The command line. Each module lists its COMMANDS. They import what they need when they run, so `--help` is quick."""

import gc
import io
import logging
import os
import pkgutil
import signal
import sys
from importlib import import_module

import click

from ubiu_proj import __version__
from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.heap import reuse_memory
from ubiu_proj.base.overwriting import guarding


class _Messages(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        return prefix + record.getMessage()


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="ubiu")
def ubiu() -> None:
    """UBIU finds which words in a text refer to the same thing."""


for _module in pkgutil.iter_modules(__path__):
    for _command in getattr(import_module(f"{__name__}.{_module.name}"), "COMMANDS", ()):
        ubiu.add_command(_command)


def run(arguments: list[str] | None = None) -> int:
    """Exit status 0 on success, 1 on bad data and 2 on bad usage."""
    log, handler = logging.getLogger("ubiu_proj"), logging.StreamHandler()
    handler.setFormatter(_Messages())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with guarding():
            return int(ubiu.main(arguments, "ubiu", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        log.error("interrupted")
        return 130
    except UbiuError as error:
        log.error("%s", error)
        return 2 if isinstance(error, UsageError) else 1
    except (OSError, MemoryError) as error:
        log.error("%s", str(error) or "out of memory")
        return 1
    finally:
        log.removeHandler(handler)


def main() -> None:
    # Nothing here multiplies matrices, and idle BLAS threads spin. Documents are many objects with no cycles.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(1_000_000)
    reuse_memory()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that partial outputs are cleared away
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected output would get the system's code page
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = run()
    gc.freeze()  # the last collection would walk all of spaCy and Numba, for nothing
    sys.exit(status)
