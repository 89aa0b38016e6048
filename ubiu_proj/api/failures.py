"""Going on past a bad document, although documents are resolved in batches."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.formats import jsonl

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Failure:
    """Stands in place of the result for a source that could not be resolved."""

    source: Any
    error: str

    def to_dict(self, *settings: Any, **named: Any) -> jsonl.Record:
        """The source's own keys, and `error`. It takes the arguments of `Result.to_dict`, and ignores them."""
        given = dict(self.source) if isinstance(self.source, Mapping) else {}
        if isinstance(self.source, str):
            given["text"] = self.source
        return given | jsonl.beside(given, {"error": self.error})


def each(process: Callable[[Sequence[Item]], Iterable[Outcome]], items: Sequence[Item]) -> list[Outcome | UbiuError]:
    """For each item its outcome, or its error. A batch that fails is halved until the bad items stand alone."""
    try:
        return list(process(items)) if items else []
    except UsageError:
        raise
    except UbiuError as error:
        if len(items) == 1:
            return [error]
    half = len(items) // 2
    return each(process, items[:half]) + each(process, items[half:])
