"""The documents that are open, the model that advises, and the file that every change goes to at once."""

import heapq
import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import write_text
from ubiu_proj.base.progress import progress
from ubiu_proj.output.page.content import percent
from ubiu_proj.output.page.reasons import reason_content
from ubiu_proj.output.reasons.explanation import Explainer
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.model_file import load_model, save_model
from ubiu_proj.text.document import Document
from ubiu_proj.training.learning import learn
from ubiu_proj.web.draft import Draft, read_draft
from ubiu_proj.web.edits import Change, Desk, Edit
from ubiu_proj.web.opening import as_saved, open_documents
from ubiu_proj.web.sheet import Sheet

log = logging.getLogger(__name__)
_DOUBTS_OFFERED, _BEYOND_DOUBT = 20, 0.9


class Session:
    """For one thread at a time."""

    def __init__(
        self, resolver: Resolver, input: str, output: str, parser: str | None = None, corpus: Sequence[Document] = ()
    ) -> None:
        """Similar cases are shown in their sentences if these stand in `corpus` or in the open documents."""
        self.output, self._given, self.resolver = output, resolver, resolver
        self.learned_path = Path(output.removesuffix(".gz").removesuffix(".conllu") + ".learned.ubiu")
        self._stamp = self._file_stamp()
        self._explainer = lru_cache(2)(self._new_explainer)
        saved, new = open_documents(input, output, resolver.language, parser)
        if saved:
            log.info("Resuming from %s.", output)
        if saved and self.learned_path.exists():
            log.info("Using %s, which was learned from it.", self.learned_path)
            self.resolver = resolver.with_model(load_model(self.learned_path))
        documents = [*saved, *(as_saved(document, number) for number, document in enumerate(new, len(saved)))]
        self.sheets = [Sheet(document, number, resolver.language) for number, document in enumerate(documents)]
        self._corpus = [*corpus, *(sheet.base for sheet in self.sheets)]
        taken = {entity.id for document in documents for entity in document.entities}
        self._ids = (id_ for id_ in map("e{}".format, count(1)) if id_ not in taken)
        self._make_ids_unique()
        fresh = zip(self.sheets[len(saved) :], new, strict=True)
        bare = [(s, d) for s, d in fresh if not d.entities and d.sentences[0].comment("checked") is None]
        resolved = progress(self.resolver.resolve(document for _, document in bare), "resolving", len(bare))
        for (sheet, _), document in zip(bare, resolved, strict=True):
            sheet.proposed, sheet.draft = list(document.mentions()), self._models_draft(sheet, document)
        if new:
            self._save({})

    def new_id(self) -> str:
        return next(self._ids)

    def _make_ids_unique(self) -> None:
        """CorefUD's ids hold for the whole file, which several inputs may not have kept to."""
        seen: set[str] = set()
        for sheet in self.sheets:
            own = dict.fromkeys(mark.entity for mark in sheet.draft.marks)
            sheet.draft = sheet.draft.renamed({entity: self.new_id() for entity in own if entity in seen})
            seen.update(own)

    def _models_draft(self, sheet: Sheet, resolved: Document) -> Draft:
        proposal = read_draft(as_saved(resolved, sheet.number))
        entities = dict.fromkeys(mark.entity for mark in proposal.marks)
        draft = Draft(proposal.marks, proposal.types).renamed({entity: self.new_id() for entity in entities})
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

    def edit(self, sheet: Sheet, edit: Edit) -> Change:
        before = sheet.draft
        change = edit.apply(Desk(before, sheet.layout, sheet.standings(), self.new_id))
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
            return Explainer(self.resolver, self.resolver.run([sheet.base]), self._corpus)
        except UbiuError as error:
            return f"The model cannot read this document: {error}"

    def consult(self, sheet: Sheet) -> None:
        if sheet.proposed is None:
            explainer = self._explainer(sheet)
            sheet.proposed = (
                [] if isinstance(explainer, str) else list(explainer.resolution.chains.documents[0].mentions())
            )

    def reasons(self, sheet: Sheet, number: int) -> dict[str, Any]:
        explainer, mark = self._explainer(sheet), sheet.draft.marks[number]
        row = None if isinstance(explainer, str) else explainer.row_for(0, mark.words, mark.head)
        if isinstance(explainer, str) or row is None:
            why = explainer if isinstance(explainer, str) else "The model does not take these words for a mention."
            return {"accounts": [[why, [], []]], "precedents": []}
        return reason_content(explainer, [[row]])[0]

    def learn(self) -> str:
        """Always from the model that was given, so that a document which is no longer checked is forgotten."""
        checked = [sheet.document() for sheet in self.sheets if sheet.draft.checked]
        if not checked:
            raise UbiuError("Only checked documents are learned. Correct a document to its end, then tick “Checked”.")
        resolver = self._given.with_model(learn(self._given, checked))
        rest = [sheet for sheet in self.sheets if not sheet.draft.checked and sheet.base.is_parsed]
        resolved = dict(zip(rest, resolver.resolve(sheet.base for sheet in rest), strict=True))
        untouched = [sheet for sheet in rest if sheet.draft.is_the_models]
        drafts = {sheet: self._models_draft(sheet, resolved[sheet]) for sheet in untouched}
        drafts = {sheet: draft for sheet, draft in drafts.items() if draft.unedited != sheet.draft.unedited}
        save_model(resolver.model, self.learned_path)
        self._save(drafts)
        self.resolver = resolver
        self._explainer.cache_clear()
        for sheet in self.sheets:
            sheet.proposed = list(resolved[sheet].mentions()) if sheet in resolved else None
            sheet.revision += 1  # followers go by the model's links
        for sheet in drafts:
            sheet.past.clear()
            sheet.future.clear()
        message = f"Learned {_documents(len(checked))}, and saved the model as {self.learned_path}."
        if untouched:
            message += f" Resolved {_documents(len(untouched))} again, of which {len(drafts)} changed."
        if len(rest) > len(untouched):
            message += f" Kept your annotation of {_documents(len(rest) - len(untouched))}."
        return message

    def doubts(self) -> list[dict[str, Any]]:
        """The least certain links of the documents that the model has read and the user has not checked."""

        def describe(confidence: float, index: int, number: int) -> dict[str, Any]:
            sheet = self.sheets[index]
            words = sheet.draft.marks[number].words
            text, span = sheet.layout.words(words[0], words[-1]), sheet.layout.span(words)
            return {"document": index, "words": span, "text": text, "confidence": percent(confidence)}

        return [describe(*doubt) for doubt in heapq.nsmallest(_DOUBTS_OFFERED, _links(self.sheets))]


def _links(sheets: Sequence[Sheet]) -> Iterator[tuple[float, int, int]]:
    for sheet in (sheet for sheet in sheets if sheet.proposed and not sheet.draft.checked):
        for number, standing in enumerate(sheet.standings()):
            if standing.confidence is not None and standing.confidence < _BEYOND_DOUBT:
                yield standing.confidence, sheet.number, number


def _documents(number: int) -> str:
    return f"{number:,} document{'s' * (number != 1)}"
