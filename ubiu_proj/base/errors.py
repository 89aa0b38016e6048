"""The errors that UBIU raises on purpose. Their messages are meant for the user."""

import sys


class UbiuError(Exception):
    """Bad data, a bad model or a missing tool. The command line exits with 1."""


class UsageError(UbiuError):
    """A bad option or setting. The command line exits with 2."""


def error_at(source: str, line: int, problem: str) -> UbiuError:
    return UbiuError(f"{source}:{line}: {problem}")


def some_of(items: list[str], most: int = 8) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def missing_extra(extra: str, purpose: str) -> UbiuError:
    return UbiuError(
        f"{purpose} needs the '{extra}' extra. In a clone of UBIU, run:\n"
        f'  {sys.executable} -m pip install ".[{extra}]"'
    )
