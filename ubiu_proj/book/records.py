"""What is known of a book. Offsets count code points of its text, with exclusive ends."""

from dataclasses import dataclass, field
from typing import Any

from ubiu_proj.language.module import Language
from ubiu_proj.text.chapters import Chapter
from ubiu_proj.text.document import Document


@dataclass
class Character:
    #: No two characters of a book have the same.
    name: str
    aliases: list[str]
    #: male, female or unknown.
    gender: str
    mentions: int
    quotations: int


@dataclass
class Quotation:
    start: int
    end: int
    text: str
    #: Names of characters. The confidence is the speaker's, and 0 without one.
    speaker: str | None
    addressee: str | None
    confidence: float
    #: An index into the book's chapters.
    chapter: int
    #: Its first and last node in the document.
    nodes: tuple[int, int] = (0, 0)


@dataclass
class Appearance:
    """A mention of a character."""

    start: int
    end: int
    text: str
    #: Where its head word begins.
    head: int
    character: str
    #: name, noun or pronoun.
    kind: str
    is_quoted: bool
    chapter: int
    nodes: tuple[int, int] = (0, 0)


@dataclass
class Book:
    name: str
    #: The most mentioned first.
    cast: list[Character] = field(default_factory=list)
    quotations: list[Quotation] = field(default_factory=list)
    mentions: list[Appearance] = field(default_factory=list)
    chapters: list[Chapter] = field(default_factory=list)
    #: What it was read from, for the reading page.
    source: tuple[Document, Language] | None = field(default=None, repr=False, compare=False)

    def as_json(self) -> dict[str, Any]:
        return {
            "characters": [vars(character) for character in self.cast],
            "quotations": [
                {"start": said.start, "end": said.end, "speaker": said.speaker, "confidence": said.confidence}
                for said in self.quotations
            ],
        }
