"""Why a mention was linked as it was: the reason, its rivals, similar cases, and the stored examples that voted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, pairwise

import numpy as np

from ubiu_proj.features.mention import symbols
from ubiu_proj.linking.linker import Outcome
from ubiu_proj.memory.examples import Examples
from ubiu_proj.memory.interface import COREFERENT, instance_columns
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.reasons import wording
from ubiu_proj.reasons.masking import deciding_nodes
from ubiu_proj.reasons.names import Names
from ubiu_proj.reasons.precedents import Precedents, SimilarCase, origin_of
from ubiu_proj.reasons.reasoning import Account, Reasoner
from ubiu_proj.reasons.sentences import Sentences, bracketed
from ubiu_proj.resolve.resolver import Resolution, Resolver
from ubiu_proj.text.document import Document, Mention
from ubiu_proj.text.words import NOWHERE

_CASES = 3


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
    #: The example's sentences with both heads in brackets, if they are at hand.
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
class Option:
    """An entity that the mention could belong to, by its likeliest mention."""

    text: str
    address: str
    probability: float
    #: The entity's name, if it has more than pronouns.
    name: str


@dataclass
class DecidingWord:
    text: str
    address: str


@dataclass
class Explanation:
    text: str
    address: str
    document: str
    summary: str
    confidence: float | None
    candidates: list[Candidate]
    reason: str = ""
    entities: list[Option] = field(default_factory=list)
    similar: list[SimilarCase] = field(default_factory=list)
    #: What each kind of evidence added to the winner's margin over the runner-up, and the kinds that `reason` states.
    weights: dict[str, float] = field(default_factory=dict)
    stated: list[str] = field(default_factory=list)
    #: On request: the words that decided, the weightiest first, and their sentences with them in brackets.
    deciding: list[DecidingWord] | None = None
    marked: str = ""


def address_of(document: Document, node: int) -> str:
    """`3:12` is word 12 of the third sentence."""
    return f"{document.sentence_at(node) + 1}:{document.id[node]}"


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
        self.resolver, self.resolution, self._memory = resolver, resolution, resolver.model.memory
        self._heads, self._written = resolution.analysis.heads, resolution.chains.written
        self._sentences, self.names = Sentences(resolver, corpus), Names(resolution.chains)

    @cached_property
    def reasoner(self) -> Reasoner:
        return Reasoner(self.resolver, self.resolution, self.names)

    @cached_property
    def _precedents(self) -> Precedents | None:
        """An SVM keeps no examples, and the bundled fast models keep no sentences."""
        if not (self._memory and (shown := self._sentences.at_hand(self._memory.origin)).any()):
            return None
        return Precedents(self.resolver, self._memory, self._sentences, shown, self._heads.batch)

    def similar_cases(self, accounts: Sequence[Account], most: int = _CASES) -> list[list[SimilarCase]]:
        """Of each mention with its best candidate, if that got a vote and no rule overrode it."""
        best = [account.choices[0].pair if account.choices and not account.by_rule else NOWHERE for account in accounts]
        rows = np.unique(np.array([pair for pair in best if pair >= 0], int))
        found = self._precedents.similar(self.resolution.analysis.pairs[rows], most) if self._precedents else []
        by_pair = dict(zip(rows.tolist(), found, strict=False))
        return [by_pair.get(pair, []) for pair in best]

    def _rows_of_head(self, document: int, node: int) -> list[int]:
        head = self._heads.batch.document_start[document] + node
        return list(range(*self._heads.head.searchsorted([head, head + 1])))

    def rows_at(self, document: int, node: int) -> list[int]:
        """The rows of the heads at this word or, for another word, of the shortest mention around it."""
        written, rows = self._written, self._rows_of_head(document, node)
        if rows:
            return [row for row in rows if row in written] or rows
        around = [row for row, m in written.items() if node in m.words and self._heads.document[row] == document]
        return sorted(around, key=lambda row: len(written[row].words))[:1]

    def row_for(self, document: int, words: tuple[int, ...], head: int) -> int | None:
        """The row of a mention that the model may have given other words, or may not have written at all."""
        rows = self._rows_of_head(document, head)
        written = [row for row in rows if row in self._written]
        exact = [row for row in written if self._written[row].words == words]
        return max(exact or written or rows, default=None)

    def _name(self, row: int) -> tuple[str, str]:
        return self._named(self.names.document(row), self.names.mention(row))

    def _named(self, document: int, mention: Mention) -> tuple[str, str]:
        layout = self.names.layout(document)
        return layout.words(mention.words[0], mention.words[-1]), address_of(layout.document, mention.head)

    def _outcome(self, document: int, mention: Mention) -> str:
        if mention.confidence is None:
            return "Not linked."
        parts = (part.mentions[0] for part in self.names.entity_of[id(mention)].parts)
        sources = [mention.antecedent] if mention.antecedent else parts
        named = ["'{}' ({})".format(*self._named(document, source)) for source in sources]
        return f"Linked to {' and '.join(named) or 'its entity'} with confidence {mention.confidence:.0%}."

    def explain_mention(self, document: int, words: tuple[int, ...]) -> Explanation:
        """A learned document may have mentions that the model would not have thought of."""
        resolved = self.resolution.chains.documents[document]
        mention = next(mention for mention in resolved.mentions() if mention.words == words)
        for row in self._rows_of_head(document, mention.head):
            if self._written.get(row) is mention:
                return self.explain(row)
        summary = f"{self._outcome(document, mention)} {wording.LEARNED}"
        return Explanation(
            *self._named(document, mention), resolved.name, summary, mention.confidence, [], wording.LEARNED
        )

    def explain_word(
        self, document: int, node: int, cases: int = _CASES, votes: bool = True, words: bool = False
    ) -> list[Explanation]:
        resolved = self.resolution.chains.documents[document]
        if not self._rows_of_head(document, node) and (learned := [m for m in resolved.mentions() if m.head == node]):
            return [self.explain_mention(document, mention.words) for mention in learned]
        explanations = {row: self.explain(row, cases, votes) for row in self.rows_at(document, node)}
        for row, explanation in explanations.items() if words else ():
            nodes = self.deciding_nodes(row)
            explanation.deciding = [DecidingWord(resolved.form[node], address_of(resolved, node)) for node in nodes]
            explanation.marked = self._marked(document, nodes)
        place = resolved.form[node], address_of(resolved, node), resolved.name
        return list(explanations.values()) or [Explanation(*place, wording.NOT_A_HEAD, None, [])]

    def deciding_nodes(self, row: int) -> list[int]:
        """Of its document. There are none where a rule decided, or where no link was made."""
        (account,), document = self.reasoner.accounts([row]), self.resolution.chains.documents[self.names.document(row)]
        sides = [self.names.mention(choice.row) for choice in account.choices[:2]]
        if account.by_rule or self.resolution.chains.entities.antecedent[row] < 0:
            return []
        return deciding_nodes(self.resolver, document, self.names.mention(row), sides)

    def _marked(self, document: int, nodes: list[int]) -> str:
        layout, passages = self.names.layout(document), []
        for sentence in layout.document.sentences:
            if pieces := sorted({layout.piece_of[node] for node in nodes if sentence.start <= node < sentence.end}):
                first, last = (layout.pieces[piece] for piece in layout.span((sentence.start, sentence.end - 1)))
                cuts = [edge for piece in pieces for edge in (layout.pieces[piece].start, layout.pieces[piece].end)]
                passages.append(bracketed([layout.text[a:b] for a, b in pairwise([first.start, *cuts, last.end])]))
        return " ".join(" … ".join(passages).split())

    def explain(self, row: int, cases: int = _CASES, votes: bool = True) -> Explanation:
        """Without `votes`, the candidates and their voters are left out, which is much quicker."""
        (account,), document, mention = self.reasoner.accounts([row]), self.names.document(row), self.names.mention(row)
        return Explanation(
            *self._name(row),
            self.resolution.chains.documents[document].name,
            f"{self._outcome(document, mention)} {account.reason}",
            mention.confidence,
            self._candidates(row) if votes else [],
            account.reason,
            [Option(*self._name(c.row), c.probability, self.names.entity(c.row)) for c in account.choices],
            self.similar_cases([account], cases)[0],
            {group.name.lower(): weight for group, weight in account.weights.items()},
            [group.name.lower() for group in account.stated],
        )

    def _candidates(self, row: int) -> list[Candidate]:
        analysis, links = self.resolution.analysis, self.resolution.links
        mention = analysis.paired_rows.searchsorted([row, row + 1])
        voted = slice(*analysis.pairs.anaphor.searchsorted(mention))
        offered = slice(*analysis.candidates.anaphor.searchsorted(mention))
        pair_of = dict(zip(analysis.pairs.antecedent[voted].tolist(), count(voted.start)))
        voters, is_verb = self._voters(analysis.pairs[voted]), symbols(analysis.pairs.mentions, "kind").equals("verb")
        candidates = []
        for index, antecedent in enumerate(analysis.candidates.antecedent[offered].tolist(), offered.start):
            chance = None if analysis.first_pass_probability is None else float(analysis.first_pass_probability[index])
            candidate = Candidate(*self._name(int(analysis.paired_rows[antecedent])), wording.PRUNED, None, chance)
            if (pair := pair_of.get(antecedent)) is not None:
                candidate.outcome = wording.OUTCOMES[Outcome(int(links.outcome[pair]))]
                candidate.score = float(links.share[pair])
                candidate.voters = voters[pair - voted.start]
            if pair is not None or not is_verb[antecedent]:
                candidates.append(candidate)
        return sorted(
            candidates,
            key=lambda c: (not c.outcome.startswith("linked"), c.score is None, -(c.score or c.first_pass or 0)),
        )

    def _voters(self, pairs: Pairs) -> list[list[Precedent]]:
        if self._memory is None or not len(pairs):
            return [[] for _ in range(len(pairs))]
        columns, word = instance_columns(pairs, self.resolver.model.config.learner), self._heads.batch.column("word")
        voters = []
        for number, near in enumerate(self.resolver.memory.neighbours(pairs)):
            values = [column.at(number) for column in columns]
            earlier, later = (word.at(heads[number]) for heads in pairs.heads)
            rows = zip(near.rows.tolist(), near.distances.tolist(), near.votes.tolist(), strict=True)
            examples = [self._precedent(self._memory, *voter, values) for voter in rows]
            # Of examples that are equally near, those that share a head word tell the reader most.
            examples.sort(key=lambda p: (p.distance, p.antecedent.lower() != earlier, p.anaphor.lower() != later))
            voters.append(examples)
        return voters

    def _precedent(self, memory: Examples, row: int, distance: float, vote: float, values: list[str]) -> Precedent:
        origin, features = origin_of(memory, row), self.resolver.model.config.learner.features
        matched, differed = {}, {}
        for name, value, column in zip(features, values, memory.instances.columns, strict=True):
            here, there = (wording.describe_value(name, side) for side in (value, column.at(row)))
            if value == column.at(row):
                matched[wording.describe_feature(name)] = here
            else:
                differed[wording.describe_feature(name)] = here, there
        sentences = origin["antecedent_sentence"], origin["anaphor_sentence"]
        word_ids = origin["antecedent_id"], origin["anaphor_id"]
        coreferent = memory.instances.labels.at(row) == COREFERENT
        passage = self._sentences.passage(origin, coreferent)
        return Precedent(
            coreferent,
            *(distance, vote, origin["antecedent_word"], origin["anaphor_word"], origin["document"]),
            *(sentences, word_ids, bool(origin["learned"]), matched, differed),
            bracketed(passage) if passage else None,
        )
