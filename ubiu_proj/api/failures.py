"""Resolving a batch so that a bad document costs that document alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.formats import jsonl
from ubiu_proj.parsing.inputs import opened
from ubiu_proj.resolve.loading import Resolvers, Source
from ubiu_proj.resolve.resolver import Resolution, Resolver
from ubiu_proj.text.document import Document

Outcome = TypeVar("Outcome")
#: From a resolution, and its documents' places in the batch, to an outcome for each.
Finish = Callable[[Resolver, Resolution, list[int]], Iterable[Outcome]]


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


def outcomes(
    resolvers: Resolvers, sources: Sequence[Source | UbiuError], finish: Finish[Outcome]
) -> list[Outcome | UbiuError]:
    """For each source its outcome, or what is wrong with it. What is no source's fault is raised."""
    done: dict[int, Outcome | UbiuError] = {}
    groups: dict[Resolver, dict[int, Source]] = defaultdict(dict)
    for place, source in enumerate(map(_opened, sources)):
        if isinstance(source, UbiuError):
            done[place] = source
        else:
            groups[resolvers.for_input(source)][place] = source
    for resolver, group in groups.items():
        try:
            documents = dict(zip(group, resolver.parsed(group.values()), strict=True))
        except UbiuError as error:  # one language may lack a parser
            if len(groups) == 1:
                raise
            done |= dict.fromkeys(group, error)
        else:
            done |= zip(group, _halving(resolver, documents, list(group), finish), strict=True)
    return [done[place] for place in range(len(sources))]


def _opened(source: Source | UbiuError) -> Source | UbiuError:
    try:
        return source if isinstance(source, UbiuError) else opened(source)
    except UbiuError as error:
        return error


def _halving(
    resolver: Resolver, documents: dict[int, Document], places: list[int], finish: Finish[Outcome]
) -> list[Outcome | UbiuError]:
    """A batch that fails is halved until the bad documents stand alone."""
    try:
        return list(finish(resolver, resolver.run([documents[place] for place in places]), places))
    except UbiuError as error:
        names_a_document = str(error).startswith(tuple(f"{documents[place].source}:" for place in places))
        if isinstance(error, UsageError) or not names_a_document:
            raise
        if len(places) == 1:
            return [error]
    half = len(places) // 2
    return [found for part in (places[:half], places[half:]) for found in _halving(resolver, documents, part, finish)]
