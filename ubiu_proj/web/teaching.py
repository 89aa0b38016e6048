"""The model that the editor learns, whose file beside the output holds no document that is not checked there."""

import hashlib
import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ubiu_proj.base.overwriting import replaceable
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.learned import key_of
from ubiu_proj.store.model import Model
from ubiu_proj.store.model_file import load_model, save_model
from ubiu_proj.text.document import Document
from ubiu_proj.training.learning import forget, learn, learned_documents

log = logging.getLogger(__name__)
#: The entry of a learned model's `about` that says which model it was learned on.
_BASIS = "learned_on"


class Teacher:
    def __init__(self, given: Resolver, output: str) -> None:
        self.path = Path(output.removesuffix(".gz").removesuffix(".conllu") + ".learned.ubiu")
        self._given = self.resolver = given
        model = given.model
        self._inherited = {document.fingerprint for document in model.learned}
        identity = model.config, model.about, model.tuning, given.language.code, sorted(self._inherited)
        self._basis = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
        #: What the file holds. It advises only if it was learned on the given model.
        self._stored: Model | None = None

    def resume(self, checked: Sequence[Document], unchecked: Collection[str], had_output: bool) -> None:
        """`unchecked` are fingerprints. A learned document whose text was revised is learned again."""
        if not self.path.exists():
            return
        with replaceable(self.path):
            self._stored = stored = load_model(self.path)
        if stored.about == self._given.model.about and _fingerprints(stored) == self._inherited:
            self._stored = None  # the user chose this very model
        elif not had_output:
            aside, self._stored = self.path.replace(self.path.with_suffix(".old.ubiu")), None
            log.info("%s was learned from an earlier output, and is now %s.", self.path, aside)
        elif stored.about.get(_BASIS) != self._basis:
            log.info("%s was learned on another model, and is not used. Learn replaces it.", self.path)
            self.withdraw(unchecked)
        else:
            self.resolver = self._given.with_model(stored)
            stale = _fingerprints(stored) - {document.fingerprint() for document in checked} - self._inherited
            names = {document.name for document in stored.learned if document.fingerprint in stale}
            self.withdraw(stale)
            if revised := [document for document in checked if document.name in names]:
                self.teach(revised)
            if self._stored:
                log.info("Using %s, which was learned from it.", self.path)

    def withdraw(self, fingerprints: Collection[str]) -> bool:
        """Whether there was anything to forget."""
        if not (self._stored and (gone := _fingerprints(self._stored).intersection(fingerprints) - self._inherited)):
            return False
        model = self._stored
        for document in (document for document in model.learned if document.fingerprint in gone):
            exact = f"{document.name}@{document.fingerprint[:6]}"
            model = forget(model, [exact if exact in learned_documents(model) else document.name])
        if _fingerprints(model) - self._inherited:
            self._keep(model)
        else:
            self.path.unlink(missing_ok=True)
            log.info("%s is removed, as none of its documents is checked now.", self.path)
            self._stored, self.resolver = None, self._given
        return True

    def teach(self, checked: Sequence[Document]) -> None:
        """Only those that are new, or were edited since, need reading."""
        known = {document.fingerprint: document.entities for document in self.resolver.model.learned}
        new = [document for document in checked if known.get(document.fingerprint()) != key_of(document)]
        model = learn(self.resolver, new) if new else self.resolver.model
        self._keep(replace(model, about=model.about | {_BASIS: self._basis}))

    def _keep(self, model: Model) -> None:
        save_model(model, self.path)
        self._stored = model
        if model.about.get(_BASIS) == self._basis:
            self.resolver = self._given.with_model(model)


def _fingerprints(model: Model) -> set[str]:
    return {document.fingerprint for document in model.learned}
