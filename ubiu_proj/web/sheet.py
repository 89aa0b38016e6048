"""One document in the editor: its words, its draft, and the drafts before and after that one."""

from collections import deque
from dataclasses import replace
from functools import cached_property
from typing import Any

from ubiu_proj.formats import conllu
from ubiu_proj.language.module import Language
from ubiu_proj.output.layout import Layout
from ubiu_proj.output.page.content import chain_content
from ubiu_proj.text.document import Document, Mention
from ubiu_proj.text.surface import Surface
from ubiu_proj.web.draft import Draft, annotated, read_draft
from ubiu_proj.web.edits import Change
from ubiu_proj.web.opinion import Standing, standings

_UNDO_STEPS = 500


class Sheet:
    def __init__(self, document: Document, number: int, language: Language) -> None:
        self.base, self.number = replace(document, entities=[], links={}), number
        self.draft, self._surface = read_draft(document), Surface(self.base, language)
        #: The model's own mentions, once it has been asked.
        self.proposed: list[Mention] | None = None
        #: Each holds the draft to go back or forward to, with the mark and the message of the edit in between.
        self.past: deque[Change] = deque(maxlen=_UNDO_STEPS)
        self.future: deque[Change] = deque()
        #: Counts the changes, so that a request from a page that missed one is noticed.
        self.revision = 0
        self._written: tuple[Draft, str] | None = None

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.base)

    def standings(self) -> list[Standing]:
        return standings(self.draft, self.proposed or [])

    def document(self) -> Document:
        return annotated(self.base, self.draft)[0]

    def conllu(self) -> str:
        if self._written is None or self._written[0] is not self.draft:
            self._written = self.draft, conllu.write(self.document(), self.number + 1)
        return self._written[1]

    def content(self) -> dict[str, Any]:
        """The chains as the view takes them, and what only the editor needs."""
        (document, mentions), draft, own = annotated(self.base, self.draft), self.draft, self.standings()
        for mention, standing in zip(mentions, own, strict=True):
            mention.antecedent = None if standing.antecedent is None else mentions[standing.antecedent]
            mention.confidence = standing.confidence
        return chain_content(self.layout, self._surface, document.entities, mentions, dict(draft.names)) | {
            "keys": [entity.id for entity in document.entities],
            "rivals": {number: standing.rival for number, standing in enumerate(own) if standing.rival is not None},
            "confirmed": [number for number, mark in enumerate(draft.marks) if mark.head in draft.confirmed],
            "checked": draft.checked,
            "revision": self.revision,
            "undo": self.past[-1].message if self.past else None,
            "redo": self.future[-1].message if self.future else None,
        }
