"""Who is in a document and who says what, as the discourse step decided it. All numbers are nodes of the document."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Reference(NamedTuple):
    """A mention of a figure."""

    head: int
    #: Its name or description: the first word, the first after any titles, and the last.
    first: int
    core: int
    last: int
    #: name, noun or pronoun.
    kind: str
    is_quoted: bool
    #: Whether it tells who speaks, as in "said Tom".
    is_tag: bool


@dataclass
class Figure:
    """One entity that is a person or that speaks."""

    references: list[Reference] = field(default_factory=list)
    #: male, female or unknown.
    gender: str = "unknown"
    narrates: bool = False
    #: Its name in the user's cast, or in a transcript's labels.
    given_name: str = ""


class Said(NamedTuple):
    first: int
    last: int
    #: Indices into the story's figures, and how likely the speaker is right.
    speaker: int | None
    addressee: int | None
    confidence: float


@dataclass
class Story:
    figures: list[Figure] = field(default_factory=list)
    quotations: list[Said] = field(default_factory=list)


def spelling(name: str) -> str:
    """What is left of a name without case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))
