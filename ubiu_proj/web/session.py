"""The documents that are open, the model that advises, and the file that every change goes to at once."""

import heapq
import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from operator import itemgetter
from typing import Any

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import write_text
from ubiu_proj.base.progress import progress
from ubiu_proj.page.reasons import reason_content
from ubiu_proj.reasons.explanation import Explainer
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.text.document import Document
from ubiu_proj.web.desk import Change, Desk
from ubiu_proj.web.draft import Draft, read_draft
from ubiu_proj.web.edits import Edit
from ubiu_proj.web.opening import Sources, as_saved, open_sheets
from ubiu_proj.web.sheet import DOUBTS_OFFERED, Sheet
from ubiu_proj.web.teaching import Teacher

log = logging.getLogger(__name__)
#: So many words are read for doubts in one request, so that an edit never waits long for its turn.
_WORDS_AT_ONCE = 1000


class Session:
    """For one thread at a time."""

    def __init__(self, resolver: Resolver, sources: Sources, corpus: Sequence[Document] = ()) -> None:
        """Similar cases are shown in their sentences if these stand in `corpus` or in the open documents."""
        self.output, self._corpus, self._teacher = sources.output, corpus, Teacher(resolver, sources.output)
        self._stamp = self._file_stamp()
        self._explainer = lru_cache(2)(self._new_explainer)
        self.sheets, new = open_sheets(sources, resolver)
        if self._stamp:
            log.info("Resuming from %s.", self.output)
        unchecked = {sheet.base.fingerprint() for sheet in self.sheets if not sheet.draft.checked}
        self._teacher.resume(self._checked(), unchecked, had_output=bool(self._stamp))
        taken = {mark.entity for sheet in self.sheets for mark in sheet.draft.marks}
        self._ids = (id_ for id_ in map("e{}".format, count(1)) if id_ not in taken)
        self._make_ids_unique(new)
        bare = [s for s in new if not (s.draft.marks or s.draft.checked or s.base.sentences[0].comment("checked"))]
        resolved = progress(self.resolver.resolve(sheet.base for sheet in bare), "resolving", len(bare))
        for sheet, document in zip(bare, resolved, strict=True):
            sheet.draft, sheet.proposed = self._models_draft(sheet, document), list(document.mentions())
        if new:
            self._save({})

    @property
    def resolver(self) -> Resolver:
        return self._teacher.resolver

    def _checked(self) -> list[Document]:
        return [sheet.document() for sheet in self.sheets if sheet.draft.checked]

    def _new_id(self, sheet: Sheet) -> str:
        """A file that numbers its entities within each document goes on doing so."""
        if not _numbers_apart(sheet):
            return next(self._ids)
        used = (id_ for mark in sheet.draft.marks for id_ in (mark.entity, *(link.source for link in mark.links)))
        return str(1 + max((int(id_) for id_ in used if id_.isdecimal()), default=0))

    def _make_ids_unique(self, new: Sequence[Sheet]) -> None:
        """CorefUD's ids hold for the whole file, which several inputs may not have kept to."""
        sources: dict[str, str] = {}
        added = set(new)
        for sheet in sorted(self.sheets, key=added.__contains__):
            entities = dict.fromkeys(mark.entity for mark in sheet.draft.marks if not _numbers_apart(sheet))
            clashing = [e for e in entities if sources.setdefault(e, sheet.base.source) != sheet.base.source]
            sheet.draft = sheet.draft.renamed({entity: next(self._ids) for entity in clashing})

    def _models_draft(self, sheet: Sheet, resolved: Document) -> Draft:
        proposal = read_draft(as_saved(resolved, sheet.number))
        entities = dict.fromkeys(mark.entity for mark in proposal.marks)
        ids = map(str, count(1)) if _numbers_apart(sheet) else self._ids
        draft = Draft(sheet.base, proposal.marks, proposal.types).renamed(dict(zip(entities, ids, strict=False)))
        return replace(draft, unedited=draft.digest())

    def _file_stamp(self) -> tuple[int, int, int] | None:
        stat = os.stat(self.output) if os.path.exists(self.output) else None
        return (stat.st_ino, stat.st_size, stat.st_mtime_ns) if stat else None

    def _save(self, drafts: dict[Sheet, Draft]) -> None:
        """The drafts take effect only if they reach the file."""
        if self._file_stamp() not in (None, self._stamp):
            raise UbiuError(f"Not saved: another program has changed {self.output}. Start the editor again.")
        before = {sheet: sheet.draft for sheet in drafts}
        try:
            for sheet, draft in drafts.items():
                sheet.draft = draft
            write_text(self.output, "".join(sheet.conllu() for sheet in self.sheets))
        except UbiuError as error:
            for sheet, draft in before.items():
                sheet.draft = draft
            raise UbiuError(f"Not saved: {error}") from None
        self._stamp = self._file_stamp()
        for sheet in drafts:
            sheet.revision += 1
        unticked = [sheet.base.fingerprint() for sheet in drafts if before[sheet].checked and not sheet.draft.checked]
        if self._teacher.withdraw(unticked):
            self._drop_opinions()
        if any(sheet.base is not draft.base for sheet, draft in before.items()):
            self._explainer.cache_clear()

    def _drop_opinions(self) -> None:
        self._explainer.cache_clear()
        for sheet in self.sheets:
            sheet.proposed = None

    def edit(self, sheet: Sheet, edit: Edit) -> Change:
        before = sheet.draft
        change = edit.apply(Desk(before, *sheet.views, sheet.standings(), lambda: self._new_id(sheet)))
        if change.draft != before:
            self._save({sheet: change.draft})
            sheet.past.append(change._replace(draft=before))
            sheet.future.clear()
        return change

    def retrace(self, sheet: Sheet, back: bool) -> Change:
        """Undo or redo."""
        source, target = (sheet.past, sheet.future) if back else (sheet.future, sheet.past)
        if not source:
            raise UbiuError(f"There is nothing to {'undo' if back else 'redo'} in this document.")
        step, before = source[-1], sheet.draft
        self._save({sheet: step.draft})
        target.append(source.pop()._replace(draft=before))
        return step._replace(message=f"{'Undone' if back else 'Redone'}: {step.message}")

    def _new_explainer(self, sheet: Sheet) -> Explainer | str:
        """Or why the model cannot read the document, which can be corrected all the same."""
        try:
            return Explainer(self.resolver, self.resolver.run([sheet.base]), [*self._corpus, *self._checked()])
        except UbiuError as error:
            return f"The model cannot read this document: {error}"

    def consult(self, sheet: Sheet) -> None:
        if sheet.proposed is None:
            explainer = self._explainer(sheet)
            documents = [] if isinstance(explainer, str) else explainer.resolution.chains.documents
            sheet.proposed = [mention for document in documents for mention in document.mentions()]

    def reasons(self, sheet: Sheet, number: int) -> dict[str, Any]:
        explainer, mark = self._explainer(sheet), sheet.draft.marks[number]
        row = None if isinstance(explainer, str) else explainer.row_for(0, mark.words, mark.head)
        if isinstance(explainer, str) or row is None:
            why = explainer if isinstance(explainer, str) else "The model does not take these words for a mention."
            return {"accounts": [[why, [], []]], "precedents": []}
        return reason_content(explainer, [[row]])[0]

    def deciding_words(self, sheet: Sheet, number: int) -> list[int]:
        """As pieces of the layout."""
        explainer, mark = self._explainer(sheet), sheet.draft.marks[number]
        if isinstance(explainer, str) or (row := explainer.row_for(0, mark.words, mark.head)) is None:
            return []
        return [sheet.layout.piece_of[node] for node in explainer.deciding_nodes(row)]

    def learn(self) -> str:
        if not (checked := self._checked()):
            raise UbiuError("Only checked documents are learned. Correct a document to its end, then tick “Checked”.")
        self._teacher.teach(checked)
        self._drop_opinions()
        rest = [sheet for sheet in self.sheets if not sheet.draft.checked and sheet.base.is_parsed]
        resolved = dict(zip(rest, self.resolver.resolve(sheet.base for sheet in rest), strict=True))
        untouched = [sheet for sheet in rest if sheet.draft.is_the_models]
        drafts = {sheet: self._models_draft(sheet, resolved[sheet]) for sheet in untouched}
        drafts = {sheet: draft for sheet, draft in drafts.items() if draft.unedited != sheet.draft.unedited}
        self._save(drafts)
        for sheet in self.sheets:
            sheet.proposed = list(resolved[sheet].mentions()) if sheet in resolved else None
            sheet.revision += 1  # followers go by the model's links
        for sheet in drafts:
            sheet.past.clear()
            sheet.future.clear()
        message = f"Learned {_documents(len(checked))}, and saved the model as {self._teacher.path}."
        if untouched:
            message += f" Resolved {_documents(len(untouched))} again, of which {len(drafts)} changed."
        if len(rest) > len(untouched):
            message += f" Kept your annotation of {_documents(len(rest) - len(untouched))}."
        return message

    def doubts(self) -> dict[str, Any]:
        """The least certain links of the unchecked documents. The model reads a few more of them at each call."""
        unchecked, words = [sheet for sheet in self.sheets if not sheet.draft.checked], 0
        for sheet in (sheet for sheet in unchecked if sheet.proposed is None and words < _WORDS_AT_ONCE):
            self.consult(sheet)
            words += len(sheet.base)
        doubts = (doubt for sheet in unchecked for doubt in sheet.doubts())
        least = heapq.nsmallest(DOUBTS_OFFERED, doubts, key=itemgetter("confidence"))
        return {"doubts": least, "unread": sum(sheet.proposed is None for sheet in unchecked)}


def _numbers_apart(sheet: Sheet) -> bool:
    return "GRP" in sheet.base.entity_fields.split("-")


def _documents(number: int) -> str:
    return f"{number:,} document{'s' * (number != 1)}"
