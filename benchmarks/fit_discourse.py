"""Fitting the discourse step's tables. The step itself is run, and each decision that it weighs becomes an example."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from tomllib import loads
from typing import Any

import numpy as np
from scipy.optimize import minimize

from ubiu_proj.base.columns import Array
from ubiu_proj.configuration.settings import Linking
from ubiu_proj.discourse.conversations import STRANGERS, Conversations
from ubiu_proj.discourse.dialogue import Dialogue
from ubiu_proj.discourse.relinking import Rule
from ubiu_proj.discourse.roles import BOOK
from ubiu_proj.discourse.steps import revise
from ubiu_proj.discourse.turn_taking import marginals
from ubiu_proj.discourse.walks import Options
from ubiu_proj.discourse.weights import Evidence, Tables, Weights
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.words import NOWHERE

#: How strongly each table's weights are drawn to their priors.
_PENALTY = {"opening": 0.5, "tag": 1.0, "speech": 0.5, "person": 0.5, "alias": 8.0, "description": 1.5, "speaker": 8.0}
#: It is so many times stronger for a description's weight that has a prior, and for such a speaker's weight
#: or one that holds for one kind of tag only.
_TRUST = 3
#: The tables that are fitted together, in this order. Those that depend on each other are fitted twice.
_QUOTATIONS, _CHARACTERS = ("opening", "tag", "speech"), ("person", "alias", "description")
#: Evidence with one of these in its name rests on the model's links, which are too good where it was trained.
_LINKS, _SEEN = ("link", "in the tag; ", "any, in a short"), "seen: "
#: A key that does not have all mentions still lists everyone who is named so often.
_OFTEN = 5
_STEPS, _CURVATURE = 80, 0.03
Loss = Callable[[Array], tuple[float, Array]]


@dataclass
class Example:
    """One document's entities as they come to the step, and the answers by node."""

    entities: Entities
    options: Options
    #: The true entity of the shortest mention there, and that of its speaker; or NOWHERE.
    entity: Array
    speaker: Array
    #: The number of its quotation or NOWHERE, if all quotations are marked.
    quotation: Array | None = None
    #: Whether all mentions of people are marked, which entities are people, and whether the model has trained on it.
    has_all_mentions: bool = True
    people: set[int] | None = None
    is_seen: bool = False

    def revised(self, weights: Weights, speakers: bool = True) -> tuple[Entities, Any]:
        """A revised copy of the entities, and the story."""
        entities = replace(self.entities, **{name: copy(getattr(self.entities, name)) for name in _REVISED})
        return entities, revise(entities, Linking(characters=True, speakers=speakers), weights, self.options)

    def with_tags(self, weights: Weights) -> "Example":
        """Where a key does not have all mentions, a tag is the speaker of its quotation."""
        dialogue, entity = Dialogue(self.entities.heads.batch, weights), self.entity.copy()
        is_lacking = (dialogue.tag >= 0) & (entity[dialogue.tag] < 0) & (not self.has_all_mentions)
        entity[dialogue.tag[is_lacking]] = self.speaker[dialogue.first[is_lacking]]
        return replace(self, entity=entity)

    def identity(self, nodes: Array) -> int:
        counts = Counter(self.entity[nodes].tolist())
        return max(counts, key=lambda entity: (entity >= 0 or self.has_all_mentions, counts[entity]))


_REVISED = ("entity", "antecedent", "confidence", "reason")


class _Recorder(Weights):
    def __init__(self, tables: Tables) -> None:
        super().__init__(tables)
        self.decisions: dict[str, list[tuple[Evidence, Any]]] = defaultdict(list)

    def score(self, table: str, evidence: Evidence, about: object) -> Array:
        self.decisions[table].append((evidence, about))
        return super().score(table, evidence, about)


def priors() -> dict[str, dict[str, float]]:
    return loads(Path(__file__).with_name("discourse_priors.toml").read_text("utf-8"))


def fit_tables(examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """From the priors on, each decision is learned on the mistakes of those before it."""
    tables = priors() | {"rules": {rule.name: 0.5 for rule in Rule}}
    for _ in range(2):
        tables |= _fit_stage(examples, tables, _QUOTATIONS, lambda each, weights: each.with_tags(weights))
    examples = [example.with_tags(Weights(tables)) for example in examples]
    for _ in range(2):
        tables |= _fit_stage(examples, tables, _CHARACTERS, lambda each, weights: each.revised(weights, False))
    tables |= _fit_speakers(examples, tables)
    links = defaultdict(list)
    for example in (example for example in examples if example.has_all_mentions):
        entities, _ = example.revised(Weights(tables))
        truth = example.entity[entities.heads.head]
        for row, reason in entities.reason.items():
            if truth[row] >= 0:
                links[reason].append(truth[row] == truth[entities.antecedent[row]])
    # One right link and one wrong one are added, for the sake of rules that seldom apply.
    return tables | {"rules": {rule.name: round(float(np.mean([*links[rule.value], 1, 0])), 2) for rule in Rule}}


def _fit_stage(
    examples: Sequence[Example], tables: Tables, names: Sequence[str], run: Callable[[Example, Weights], object]
) -> dict[str, dict[str, float]]:
    choices: dict[str, list[tuple[Evidence, Array]]] = defaultdict(list)
    for example in examples:
        run(example, recorder := _Recorder(tables))
        for table in names:
            for evidence, about in recorder.decisions[table]:
                choices[table] += [(_marked(evidence, example), right) for right in _ANSWERS[table](example, about)]
    return {table: _fit_choices(table, cases) for table, cases in choices.items() if cases}


def _marked(evidence: Evidence, example: Example) -> Evidence:
    """In a document that the model has seen, its links get a second weight, which is thrown away."""
    extra = [name for name in evidence if example.is_seen and any(part in name for part in _LINKS)]
    return {**evidence, **{_SEEN + name: evidence[name] for name in extra}}


def _yes_or_no(is_right: Array) -> Array:
    return np.column_stack([is_right, ~is_right])


def _opening(example: Example, nodes: Array) -> Iterator[Array]:
    if (number := example.quotation) is not None:
        opens, closes = (number[nodes] != np.append(number, NOWHERE)[nodes + side] for side in (-1, 1))
        yield np.column_stack([opens, closes]) | ((opens == closes) | (number[nodes] < 0))[:, None]


def _tag(example: Example, about: tuple[Array, Array]) -> Iterator[Array]:
    """A word that the key lacks may be the speaker, and so may a voice."""
    (first, nodes), batch = about, example.entities.heads.batch
    speaker, entity = example.speaker[np.minimum(first + 1, len(batch) - 1), None], example.entity[nodes]
    is_right = (entity == speaker) & (nodes >= 0)
    is_open = (entity < 0) & (nodes >= 0) & (batch.flag("mouthpiece")[nodes] | (not example.has_all_mentions))
    yield np.column_stack([is_right | is_open, ~is_right.any(1)]) | (speaker < 0)


def _speech(example: Example, spans: tuple[Array, Array]) -> Iterator[Array]:
    """Where not all quotations are marked, only one that begins a labelled paragraph is known to be speech."""
    first, last = spans
    if example.quotation is not None:
        yield _yes_or_no(example.quotation[(first + last) // 2] >= 0)
    else:
        begins = np.diff(example.entities.heads.batch.speech.paragraph, prepend=-1)[first] > 0
        yield np.column_stack([np.ones(len(first), bool), ~begins | (example.speaker[first] < 0)])


def _person(example: Example, names: list[Array]) -> Iterator[Array]:
    if example.people is not None:
        is_person = np.array([example.identity(nodes) in example.people for nodes in names])
        is_open = np.array([not example.has_all_mentions and len(nodes) < _OFTEN for nodes in names]) & ~is_person
        yield _yes_or_no(is_person) | is_open[:, None]


def _bearer(mentions: Array, bearers: Array) -> Array:
    is_right = mentions[:, None] == bearers
    return np.column_stack([is_right, ~(is_right & (bearers >= 0)).any(1)])


def _alias(example: Example, about: tuple[Array, list[Array]]) -> Iterator[Array]:
    name, *bearers = map(example.identity, (about[0], *about[1]))
    # A frequent name counts several times.
    yield from [_bearer(np.array([name]), np.array(bearers))] * round(len(about[0]) ** 0.5)


def _description(example: Example, about: tuple[Array, list[Array]]) -> Iterator[Array]:
    """A key that does not have all mentions says nothing of those that it lacks."""
    mentions = example.entity[about[0]]
    is_open = (mentions < 0) & (not example.has_all_mentions)
    yield _bearer(mentions, np.array([*map(example.identity, about[1])])) | is_open[:, None]


#: For each table, which choices are right in a decision: (rows, choices), with a last column for choosing none.
_ANSWERS: dict[str, Callable[[Example, Any], Iterator[Array]]] = {
    "opening": _opening,
    "tag": _tag,
    "speech": _speech,
    "person": _person,
    "alias": _alias,
    "description": _description,
}


def _right_speakers(example: Example, talk: Conversations) -> Array:
    """(turns, speakers). An entity is who most of its names are, or else its nouns. In a book, a name is best."""
    roles, truth = talk.roles, example.entity[talk.roles.node]
    rank = np.where(roles.is_quoted & roles.is_pronoun, 0, 1 + roles.is_noun + 2 * roles.is_named) * roles.is_whole
    best = np.zeros(talk.entity.max() + 1, int)
    np.maximum.at(best, talk.entity, rank)
    identity = np.full(len(best) + 1, NOWHERE)
    for entity in np.unique(talk.speakers[talk.speakers >= 0]).tolist():
        identity[entity] = example.identity(roles.node[(talk.entity == entity) & (rank == best[entity])])
    speaker = example.speaker[np.minimum(talk.first + 1, talk.last)]
    quality = np.where((identity[talk.speakers] == speaker[:, None]) & (talk.speakers >= 0), best[talk.speakers], -1)
    quality[:, :STRANGERS] = 0
    is_right = quality >= quality.max(1, keepdims=True).clip(max=3 if len(roles.batch) > BOOK else 2)
    # A tag that names someone else teaches only that the key and the chains differ.
    is_named = (talk.tag >= 0) & (roles.is_named | roles.is_participant)[talk.tag] & (truth[talk.tag] == speaker)
    is_right[is_named] = talk.speakers[is_named] == talk.entity[talk.tag[is_named], None]
    return (is_right | ((speaker < 0) | ~is_right.any(1))[:, None]) & talk.is_there


def _stacked(cases: Sequence[Evidence]) -> tuple[list[str], Any]:
    """The names, and a sparse matrix with a row for each choice."""
    from scipy.sparse import coo_array

    names, parts, size = sorted(set().union(*cases)), [], 0
    column = {name: number for number, name in enumerate(names)}
    for evidence in cases:
        values = np.array([np.ravel(each) for each in evidence.values()], float)
        which, rows = np.nonzero(values)
        parts.append((values[which, rows], size + rows, np.array([column[name] for name in evidence])[which]))
        size += values.shape[1]
    values, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    return names, coo_array((values, (rows, columns)), (size, len(names))).tocsr()


def _minimised(
    loss: Loss, names: list[str], prior: Mapping[str, float], penalty: Array | float, squares: Array
) -> dict[str, float]:
    """`squares` has the sum of each weight's squared values. Scaled by them, few steps are needed."""
    centre, scale = np.array([prior.get(name, 0.0) for name in names]), (penalty + _CURVATURE * squares) ** -0.5

    def penalised(steps: Array) -> tuple[float, Array]:
        change = steps * scale
        value, gradient = loss(centre + change)
        return value + (penalty * change**2).sum() / 2, scale * (gradient + penalty * change)

    steps = minimize(penalised, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    found = dict(zip(names, (centre + steps * scale).round(2).tolist(), strict=True))
    return {name: weight for name, weight in {**prior, **found}.items() if weight and not name.startswith(_SEEN)}


def _fit_choices(table: str, cases: list[tuple[Evidence, Array]]) -> dict[str, float]:
    """A softmax over each row's choices, where choosing none scores 0."""
    names, matrix = _stacked([evidence for evidence, _ in cases])
    # The uses of one description say much the same, so together they count as the root of their number.
    power = -0.5 if table == "description" else 0
    counts = np.concatenate([np.full(len(right), float(len(right)) ** power) for _, right in cases])
    sizes = np.concatenate([np.full(len(right), right.shape[1] - 1) for _, right in cases])
    row = np.repeat(np.arange(len(sizes)), sizes)
    is_right = np.concatenate([right[:, :-1].ravel() for _, right in cases])
    none_is_right = np.concatenate([right[:, -1] for _, right in cases])

    def loss(weights: Array) -> tuple[float, Array]:
        odds = np.exp(matrix @ weights)
        every, right = np.bincount(row, odds) + 1, np.bincount(row, odds * is_right) + none_is_right
        return counts @ np.log(every / right), (counts[row] * odds * (1 / every[row] - is_right / right[row])) @ matrix

    prior = priors()[table]
    penalty = _PENALTY[table] * np.where([table == "description" and name in prior for name in names], _TRUST, 1)
    return _minimised(loss, names, prior, penalty, matrix.power(2).sum(0))


def _fit_speakers(examples: Sequence[Example], tables: Tables) -> dict[str, dict[str, float]]:
    """The weights that make the right paths through the labelled conversations likeliest."""
    of_speakers, of_moves, turns = list[Evidence](), list[Evidence](), []
    for example in examples:
        example.revised(recorder := _Recorder(tables))
        for (fit, talk), (moves, _) in zip(recorder.decisions["speaker"], recorder.decisions["move"], strict=True):
            right = _right_speakers(example, talk)
            kept = np.isin(talk.conversation, talk.conversation[(right != talk.is_there).any(1)])
            for cases, evidence in ((of_speakers, fit), (of_moves, moves)):
                cases.append(_marked({name: values[kept] for name, values in evidence.items()}, example))
            turns.append((talk.is_there[kept], right[kept], np.diff(talk.conversation, prepend=-1)[kept]))
    (speaker_names, speaker_matrix), (move_names, move_matrix) = _stacked(of_speakers), _stacked(of_moves)
    is_there, is_right, begins = map(np.concatenate, zip(*turns, strict=True))
    conversation, names, prior = np.cumsum(begins), speaker_names + move_names, priors()["speaker"] | priors()["move"]

    def loss(weights: Array) -> tuple[float, Array]:
        fit = np.exp(speaker_matrix @ weights[: len(speaker_names)]).reshape(is_there.shape) * is_there
        moves = np.exp(move_matrix @ weights[len(speaker_names) :]).reshape(len(fit), -1)
        every, right = (marginals(fit * allowed, moves, conversation) for allowed in (1, is_right + 1e-9))
        gradients = (
            (every.states - right.states).sum(2).ravel() @ speaker_matrix,
            (every.moves - right.moves).ravel() @ move_matrix,
        )
        return every.log_sum - right.log_sum, np.concatenate(gradients)

    is_special = [(";" in name or name in prior) and not name.startswith(_SEEN) for name in names]
    squares = np.append(speaker_matrix.power(2).sum(0), move_matrix.power(2).sum(0))
    weights = _minimised(loss, names, prior, _PENALTY["speaker"] * np.where(is_special, _TRUST, 1), squares)
    return {
        table: {name: weights[name] for name in wanted if name in weights}
        for table, wanted in (("speaker", speaker_names), ("move", move_names))
    }
