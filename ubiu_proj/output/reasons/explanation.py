"""Why a mention was linked as it was: its candidates, and the stored examples that voted on each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array, Symbols
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.linking.linker import Outcome
from ubiu_proj.memory.examples import Examples
from ubiu_proj.memory.interface import COREFERENT, instance_columns
from ubiu_proj.memory.native import NativeEngine
from ubiu_proj.output.reasons import wording
from ubiu_proj.resolve.resolver import Resolution, Resolver
from ubiu_proj.text.document import Document


@dataclass
class Precedent:
    """A stored example that voted."""

    coreferent: bool
    distance: float
    vote: float
    antecedent: str
    anaphor: str
    document: str
    #: The sentence ids and word ids of the antecedent and the anaphor.
    sentences: tuple[str, str]
    word_ids: tuple[str, str]
    is_correction: bool
    #: Feature: the shared value; and feature: (the value here, the example's).
    matched: dict[str, str]
    differed: dict[str, tuple[str, str]]
    #: The example's sentences with both heads in brackets, if the training corpus was given.
    context: str | None = None


@dataclass
class Candidate:
    text: str
    address: str
    outcome: str
    #: The share of the vote for coreference. None for a pruned candidate.
    score: float | None
    first_pass: float | None
    voters: list[Precedent] = field(default_factory=list)


@dataclass
class Explanation:
    text: str
    address: str
    document: str
    summary: str
    confidence: float | None
    candidates: list[Candidate]


def address_of(document: Document, node: int) -> str:
    """`3:12` is word 12 of the third sentence."""
    number = next(n for n, sentence in enumerate(document.sentences, 1) if node < sentence.end)
    return f"{number}:{document.id[node]}"


def node_at(document: Document, address: str) -> int | None:
    """The sentence may be given by its number or by its id."""
    name, _, word = address.rpartition(":")
    for number, sentence in enumerate(document.sentences):
        if name in (str(number + 1), document.sentence_id(number)):
            return next((node for node in range(sentence.start, sentence.end) if document.id[node] == word), None)
    return None


def nodes_named(document: Document, name: str) -> list[int]:
    """The node at an address, or else each place where a word stands."""
    node = node_at(document, name)
    return [node] if node is not None else [n for n, form in enumerate(document.form) if form.lower() == name.lower()]


class Explainer:
    def __init__(self, resolver: Resolver, resolution: Resolution, corpus: Sequence[Document] = ()) -> None:
        self.resolver, self.resolution = resolver, resolution
        self._corpus = {document.name: document for document in corpus}
        self.features = resolver.model.config.learner.features

    @property
    def memory(self) -> Examples:
        if self.resolver.model.memory is None:
            raise UbiuError("an SVM keeps no examples that could explain a link; train with learner.kind=memory")
        return self.resolver.model.memory

    @cached_property
    def engine(self) -> NativeEngine:
        own = getattr(self.resolver.memory, "engine", None)
        return (
            own
            if isinstance(own, NativeEngine)
            else NativeEngine(self.memory.instances, self.resolver.model.config.learner)
        )

    @cached_property
    def columns(self) -> list[Symbols]:
        return instance_columns(self.resolution.analysis.pairs, self.resolver.model.config.learner)

    def rows_at(self, document: int, node: int) -> list[int]:
        """The rows of the heads at this word or, for another word, of the shortest mention around it."""
        heads, written = self.resolution.analysis.heads, self.resolution.chains.written
        rows = np.flatnonzero(heads.head == heads.batch.document_start[document] + node).tolist()
        around = [row for row, m in written.items() if node in m.words and heads.document[row] == document]
        return (
            [row for row in rows if row in written] or rows or sorted(around, key=lambda r: len(written[r].words))[:1]
        )

    def row_for(self, document: int, words: tuple[int, ...], head: int) -> int | None:
        """The row of a mention that the model may have given other words, or may not have written at all."""
        heads, written = self.resolution.analysis.heads, self.resolution.chains.written
        rows = np.flatnonzero(heads.head == heads.batch.document_start[document] + head).tolist()
        return min(reversed(rows), key=lambda r: written[r].words != words if r in written else 2, default=None)

    def explain_word(self, document: int, node: int) -> list[Explanation]:
        own = self.resolution.chains.documents[document]
        nothing = Explanation(own.form[node], address_of(own, node), own.name, wording.NOT_A_HEAD, None, [])
        return [self.explain(row) for row in self.rows_at(document, node)] or [nothing]

    def pair_rows(self, row: int) -> tuple[range, range]:
        """A head's rows among the pairs that were voted on, and among all candidates."""
        analysis = self.resolution.analysis
        mention = int(np.searchsorted(analysis.paired_rows, row))
        if mention == len(analysis.paired_rows) or analysis.paired_rows[mention] != row:
            return range(0), range(0)
        voted, offered = (
            range(*p.anaphor.searchsorted([mention, mention + 1])) for p in (analysis.pairs, analysis.candidates)
        )
        return voted, offered

    def why_unlinked(self, row: int) -> str:
        analysis, (voted, offered) = self.resolution.analysis, self.pair_rows(row)
        if analysis.chain_probability[row] < self.resolver.model.config.markables.min_chance:
            return wording.UNLIKELY_IN_CHAIN.format(analysis.chain_probability[row])
        if not voted:
            return wording.ALL_PRUNED if offered else wording.NO_CANDIDATES
        return wording.ALL_BLOCKED if Outcome.BLOCKED in self.resolution.links.outcome[voted] else wording.ALL_REJECTED

    def explain(self, row: int) -> Explanation:
        analysis, links = self.resolution.analysis, self.resolution.links
        voted, offered = self.pair_rows(row)
        pair_of = {int(analysis.pairs.antecedent[pair]): pair for pair in voted}
        candidates = []
        for index in offered:
            antecedent = int(analysis.candidates.antecedent[index])
            chance = None if analysis.first_pass_probability is None else float(analysis.first_pass_probability[index])
            candidate = Candidate(*self._name(int(analysis.paired_rows[antecedent])), wording.PRUNED, None, chance)
            if (pair := pair_of.get(antecedent)) is not None:
                candidate.outcome, candidate.score = wording.OUTCOMES[links.outcome[pair]], float(links.share[pair])
                candidate.voters = self._voters(pair)
            candidates.append(candidate)
        candidates.sort(
            key=lambda c: (not c.outcome.startswith("linked"), c.score is None, -(c.score or c.first_pass or 0))
        )
        mention = self.resolution.chains.written.get(row)
        confidence = mention.confidence if mention else None
        summary = f"Not linked. {self.why_unlinked(row)}"
        if confidence is not None:
            summary = f"Linked to '{candidates[0].text}' ({candidates[0].address}) with confidence {confidence:.0%}."
        name = self.resolution.chains.documents[analysis.heads.document[row]].name
        return Explanation(*self._name(row), name, summary, confidence, candidates)

    def _name(self, row: int) -> tuple[str, str]:
        heads, mention = self.resolution.analysis.heads, self.resolution.chains.written.get(row)
        document = self.resolution.chains.documents[heads.document[row]]
        node = int(heads.head[row] - heads.batch.document_start[heads.document[row]])
        return document.words_of(mention) if mention else document.form[node], address_of(document, node)

    def _voters(self, pair: int) -> list[Precedent]:
        query = [column[pair : pair + 1] for column in self.columns]
        voters = self.engine.voters(query)
        values = [column.at(0) for column in query]
        rows = zip(voters.rows.tolist(), voters.distances.tolist(), voters.votes.tolist(), voters.terms, strict=True)
        precedents = [self._precedent(*voter, values=values) for voter in rows]
        # Of examples that are equally near, those that share a head word tell the reader most.
        word = self.resolution.analysis.heads.batch.column("word")
        earlier, later = (word.at(heads[pair]) for heads in self.resolution.analysis.pairs.heads)
        return sorted(
            precedents, key=lambda p: (p.distance, p.antecedent.lower() != earlier, p.anaphor.lower() != later)
        )

    def _precedent(self, row: int, distance: float, vote: float, terms: Array, values: list[str]) -> Precedent:
        origin = {name: column.at(row) for name, column in self.memory.origin.items()}
        matched, differed = {}, {}
        for index in np.argsort(-terms, kind="stable").tolist():
            name, theirs = self.features[index], self.memory.instances.columns[index].at(row)
            here, there = (wording.describe_value(name, value) for value in (values[index], theirs))
            if values[index] == theirs:
                matched[wording.describe_feature(name)] = here
            else:
                differed[wording.describe_feature(name)] = here, there
        sentences = origin["antecedent_sentence"], origin["anaphor_sentence"]
        word_ids = origin["antecedent_id"], origin["anaphor_id"]
        return Precedent(
            self.memory.instances.labels.at(row) == COREFERENT,
            *(distance, vote, origin["antecedent_word"], origin["anaphor_word"], origin["document"]),
            *(sentences, word_ids, bool(origin["learned"]), matched, differed),
            self.context(row),
        )

    def context(self, row: int) -> str | None:
        origin = self.memory.origin
        if (document := self._corpus.get(origin["document"].at(row))) is None:
            return None
        places = (
            f"{origin[f'{role}_sentence'].at(row)}:{origin[f'{role}_id'].at(row)}" for role in ("antecedent", "anaphor")
        )
        heads = [node_at(document, place) for place in places]
        spans = (range(sentence.start, sentence.end) for sentence in document.sentences)
        shown = (
            " ".join(f"[{document.form[node]}]" if node in heads else document.form[node] for node in nodes)
            for nodes in spans
            if heads[0] in nodes or heads[1] in nodes
        )
        return " … ".join(shown) or None
