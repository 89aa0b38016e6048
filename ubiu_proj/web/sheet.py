"""One document in the editor: its draft, and the drafts before and after that one."""

import heapq
from collections import deque
from typing import Any

from ubiu_proj.formats import conllu
from ubiu_proj.language.module import Language
from ubiu_proj.page.content import chain_content, percent
from ubiu_proj.text.document import Document, Mention
from ubiu_proj.text.layout import Layout
from ubiu_proj.text.surface import Surface
from ubiu_proj.web.desk import Change
from ubiu_proj.web.draft import Draft, annotated
from ubiu_proj.web.opinion import Standing, standings
from ubiu_proj.web.verbatim import Verbatim

_UNDO_STEPS = 500
DOUBTS_OFFERED, _BEYOND_DOUBT = 20, 0.9


class Sheet:
    def __init__(self, draft: Draft, number: int, language: Language, verbatim: Verbatim) -> None:
        self._draft, self.number, self._language, self._verbatim = draft, number, language, verbatim
        self._proposed: list[Mention] | None = None
        #: Each holds the draft to go back or forward to, with the mark and the message of the edit in between.
        self.past: deque[Change] = deque(maxlen=_UNDO_STEPS)
        self.future: deque[Change] = deque()
        #: Counts the changes, so that a request from a page that missed one is noticed.
        self.revision = 0
        # What has been worked out from the above, until that changes.
        self._written = ""
        self._doubts: list[dict[str, Any]] | None = None
        self._views: tuple[Layout, Surface] | None = None

    @property
    def draft(self) -> Draft:
        return self._draft

    @draft.setter
    def draft(self, draft: Draft) -> None:
        if draft.base is not self.base:
            self._views = self._proposed = None
        self._draft, self._written, self._doubts = draft, "", None

    @property
    def proposed(self) -> list[Mention] | None:
        """The model's own mentions, once it has been asked."""
        return self._proposed

    @proposed.setter
    def proposed(self, mentions: list[Mention] | None) -> None:
        self._proposed, self._doubts = mentions, None

    @property
    def base(self) -> Document:
        return self._draft.base

    @property
    def views(self) -> tuple[Layout, Surface]:
        self._views = self._views or (Layout(self.base), Surface(self.base, self._language))
        return self._views

    @property
    def layout(self) -> Layout:
        return self.views[0]

    def standings(self) -> list[Standing]:
        return standings(self.draft, self.proposed or [])

    def document(self) -> Document:
        return annotated(self.draft)[0]

    def conllu(self) -> str:
        self._written = self._written or self._verbatim.restored(conllu.write(self.document(), self.number + 1))
        return self._written

    def doubts(self) -> list[dict[str, Any]]:
        """Its least certain links."""
        if self._doubts is None:
            beliefs = [standing.confidence for standing in self.standings()] if self.proposed else []
            doubtful = ((p, number) for number, p in enumerate(beliefs) if p is not None and p < _BEYOND_DOUBT)
            self._doubts = [self._doubt(*doubt) for doubt in heapq.nsmallest(DOUBTS_OFFERED, doubtful)]
        return self._doubts

    def _doubt(self, confidence: float, number: int) -> dict[str, Any]:
        words = self.draft.marks[number].words
        text, span = self.layout.words(words[0], words[-1]), self.layout.span(words)
        return {"document": self.number, "words": span, "text": text, "confidence": percent(confidence)}

    def content(self) -> dict[str, Any]:
        """The chains as the view takes them, and what only the editor needs."""
        (document, mentions), draft, opinions = annotated(self.draft), self.draft, self.standings()
        for mention, standing in zip(mentions, opinions, strict=True):
            mention.antecedent = None if standing.antecedent is None else mentions[standing.antecedent]
            mention.confidence = standing.confidence
        return chain_content(*self.views, document.entities, mentions, dict(draft.names)) | {
            "keys": [entity.id for entity in document.entities],
            "types": [entity.type for entity in document.entities],
            "heads": [self.layout.piece_of[mark.head] for mark in draft.marks],
            "rivals": {
                number: standing.rival for number, standing in enumerate(opinions) if standing.rival is not None
            },
            "confirmed": [number for number, mark in enumerate(draft.marks) if mark.head in draft.confirmed],
            "checked": draft.checked,
            "revision": self.revision,
            "undo": self.past[-1].message if self.past else None,
            "redo": self.future[-1].message if self.future else None,
        }
