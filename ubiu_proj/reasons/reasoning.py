"""One or two sentences on why a mention went to its entity and not to the runner-up."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Symbols, as_symbols
from ubiu_proj.features import feature
from ubiu_proj.linking.linker import Outcome
from ubiu_proj.reasons import wording
from ubiu_proj.reasons.choices import Choice, Choices
from ubiu_proj.reasons.facts import Contest, Fact, Facts
from ubiu_proj.reasons.names import Names
from ubiu_proj.reasons.weighing import Group, Scales
from ubiu_proj.resolve.resolver import Resolution, Resolver

#: As shares of the heaviest group's weight: a lighter one may lead in its place if only it can be put as a fact, and
#: may follow it.
_MAY_LEAD, _MAY_FOLLOW = 0.7, 0.45
_UNLIKELY = 0.1
#: What an encoder's vectors hold without telling it apart, in the order in which it is stated.
_IN_CONTEXT = (Group.WORDING, Group.AGREEMENT, Group.ROLE, Group.SPEECH, Group.BEING)
#: The context has decided only if the other evidence sums to less than this, in log-odds or as a share of it.
_UNDECIDED, _UNDECIDED_SHARE = 1.0, 0.5


@dataclass
class Account:
    reason: str
    choices: list[Choice]
    #: Whether a rule or a correction decided in the model's place.
    by_rule: bool = False
    #: The kinds of evidence that the reason states, and what every kind added to the margin over the runner-up.
    stated: list[Group] = field(default_factory=list)
    weights: dict[Group, float] = field(default_factory=dict)


class Reasoner:
    def __init__(self, resolver: Resolver, resolution: Resolution, names: Names) -> None:
        self._config, self._resolution, self._names = resolver.model.config, resolution, names
        self._entities, self._links = resolution.chains.entities, resolution.links
        self._choices = Choices(resolution, self._config.helper.vote_above)
        self._scales, self._facts = Scales(resolver, resolution), Facts(resolution, names)

    def accounts(self, rows: Sequence[int]) -> list[Account]:
        """For many heads at once, since each use of the model has a fixed cost."""
        choices = list(map(self._choices.of, rows))
        accounts = [
            Account(self._without_contest(row, rivals), rivals, row in self._entities.reason)
            for row, rivals in zip(rows, choices, strict=True)
        ]
        contested = [number for number, account in enumerate(accounts) if not account.reason]
        sides = [np.array([choices[number][side].candidate for number in contested], int) for side in (0, 1)]
        weights = self._scales.weigh(*sides)
        for place, number in enumerate(contested):
            account, (winner, rival) = accounts[number], choices[number][:2]
            account.weights = dict(zip(Group, weights.by_group[place].tolist(), strict=True))
            syntax = self._syntax.at(winner.candidate), self._syntax.at(rival.candidate)
            contest = Contest(rows[number], winner.row, rival.row, syntax)
            if weights.margin[place] > 0:
                account.reason, account.stated = self._compare(contest, account.weights)
            account.reason = account.reason or self._against_margin(contest, winner, rival)
        return accounts

    @cached_property
    def _syntax(self) -> Symbols:
        return as_symbols(feature(self._resolution.analysis.candidates, "syntax"))

    def name(self, row: int, unlike: int | None = None) -> str:
        """A pronoun comes with what it stands for, and a phrase that reads like its rival with its place."""
        entity = self._facts.value("is_pronoun", row) and self._names.entity(row)
        name = f"“{self._names.short(row)}”" + f" ({entity})" * bool(entity)
        if unlike is not None and name.lower() == self.name(unlike).lower():
            return f"the {'later' if row > unlike else 'earlier'} {name}"
        return name

    def _blocked(self, choice: Choice) -> str:
        if choice.pair < 0 or self._links.outcome[choice.pair] != Outcome.BLOCKED:
            return ""
        return f"{self.name(choice.row)} is ruled out: {wording.CONFLICTS[self._links.conflict[choice.pair]]}."

    def _without_contest(self, row: int, choices: list[Choice]) -> str:
        """The reason, unless it lies in how the model weighed the two best candidates."""
        if row in self._entities.reason:
            return self._entities.reason[row]
        if self._entities.antecedent[row] < 0:
            return self._unlinked(row, choices)
        winner, name = choices[0], self.name(choices[0].row)
        if winner.pair < 0:
            return f"A rule joined it to {name} after the model had weighed the candidates."
        if (outcome := self._links.outcome[winner.pair]) in wording.FALLBACKS:
            return wording.FALLBACKS[outcome].format(name)
        if len(choices) == 1:
            return self._unrivalled(row, winner)
        if choices[1].pair >= 0 and self._links.share[choices[1].pair] >= self._links.share[winner.pair]:
            if blocked := self._blocked(choices[1]):
                return f"{blocked} {name} is the next best."
            if self._config.linking.choose != "best":
                return _capitalised(wording.NEAREST_ACCEPTED.format(name))
        return ""

    def _unrivalled(self, row: int, winner: Choice) -> str:
        """With what sets the winner apart from any other mention nearby."""
        if (bystander := self._facts.bystander(row)) is not None:
            contest = Contest(row, winner.row, bystander, (self._syntax.at(winner.candidate), ""))
            for fact in (self._facts.about(group, contest) for group in (Group.WORDING, Group.ROLE, Group.SPEECH)):
                if fact and fact.winner and not fact.is_weak:
                    return wording.FACT_AND_NO_RIVAL.format(self.name(winner.row), fact.winner)
        return wording.NO_RIVAL.format(self.name(winner.row))

    def _unlinked(self, row: int, choices: list[Choice]) -> str:
        analysis = self._resolution.analysis
        if analysis.chain_probability[row] < self._config.markables.min_chance:
            return wording.UNLIKELY_IN_CHAIN
        if not choices:
            return wording.NO_CANDIDATES
        if blocked := self._blocked(choices[0]):
            return f"{blocked} Nothing else is likely enough."
        if choices[0].probability >= _UNLIKELY:
            return f"The best candidate, {self.name(choices[0].row)}, is only {choices[0].probability:.0%} likely."
        pronoun = self._facts.value("is_pronoun", row)
        return wording.NOTHING_FITS if pronoun else wording.READS_AS_NEW

    def _against_margin(self, contest: Contest, winner: Choice, rival: Choice) -> str:
        """The scorer did not prefer the winning mention, so its whole entity or the vote did."""
        names = self._both_names(contest)
        scores = self._resolution.analysis.candidates.score if self._resolution.model.reader else None
        if scores is not None and scores[winner.candidate] > scores[rival.candidate]:  # by its adviser or corrections
            return wording.NO_FACT.format(*names)
        totals = self._resolution.analysis.pairs.learned.get("helper_score")
        adds_up = totals is not None and rival.pair >= 0 and np.greater(*np.asarray(totals)[[winner.pair, rival.pair]])
        if adds_up and self._facts.count_before(winner.row, contest.mention) > 1:
            return wording.ADDS_UP.format(*names)
        wins_vote = rival.pair < 0 or self._links.share[winner.pair] > self._links.share[rival.pair]
        return (wording.BY_VOTE if wins_vote else wording.NO_FACT).format(*names)

    def _compare(self, contest: Contest, weights: dict[Group, float]) -> tuple[str, list[Group]]:
        """The reason and the kinds of evidence that it states, or nothing if none of them favours the winner."""
        ranked = sorted(weights, key=weights.__getitem__, reverse=True)
        if (top := weights[ranked[0]]) <= 0:
            return "", []
        facts = {group: fact for group in ranked if (fact := self._facts.about(group, contest))}
        if ranked[0] == Group.CONTEXT:
            return self._by_context(contest, {group: weights[group] for group in ranked}, facts)
        heavy = [group for group in facts if weights[group] >= _MAY_FOLLOW * top]
        if heavy and weights[heavy[0]] >= _MAY_LEAD * top:
            says_all = heavy[0] == Group.WORDING and not self._facts.value("is_pronoun", contest.mention)
            stated = heavy[: 1 if says_all else 2]
            return _sentence([facts[group] for group in stated], *self._both_names(contest)), stated
        minor = [fact for group, fact in facts.items() if weights[group] > 0]
        return self._in_passing(wording.NO_FACT, contest, minor), []

    def _by_context(
        self, contest: Contest, weights: dict[Group, float], facts: dict[Group, Fact]
    ) -> tuple[str, list[Group]]:
        """For a reader whose vectors weigh most. `weights` has them first, and the others by weight."""
        if firm := [group for group in _IN_CONTEXT if group in facts and not facts[group].is_weak]:
            return _sentence([facts[firm[0]]], *self._both_names(contest)), firm[:1]
        rest = dict(list(weights.items())[1:])
        suffices = sum(rest.values()) >= max(_UNDECIDED, _UNDECIDED_SHARE * weights[Group.CONTEXT])
        if suffices and next(iter(rest)) in facts:
            reason, stated = self._compare(contest, rest)
            return f"{reason} {wording.CONTEXT_AGREES}", [*stated, Group.CONTEXT]
        minor = [group for group in facts if weights[group] >= 0][:1]
        return self._in_passing(wording.BY_CONTEXT, contest, [facts[group] for group in minor]), [Group.CONTEXT, *minor]

    def _in_passing(self, lead: str, contest: Contest, minor: list[Fact]) -> str:
        """What the model did, and then the first of the facts that did not decide."""
        names = self._both_names(contest)
        more = [wording.IN_FAVOUR.format(_sentence([fact], *names, leads=False)) for fact in minor[:1]]
        return " ".join([lead.format(*names), *more])

    def _both_names(self, contest: Contest) -> tuple[str, str]:
        return self.name(contest.winner, contest.rival), self.name(contest.rival, contest.winner)


def _sentence(facts: list[Fact], winner: str, rival: str, leads: bool = True) -> str:
    """Such as: A is masculine, and nearer; B is feminine. It says nothing of the rival that the facts do not."""
    won, lost = [fact.winner for fact in facts if fact.winner], [fact.rival for fact in facts if fact.rival]
    is_unlike = len(lost) == len(facts) and all(predicate in wording.DENIALS for predicate in lost)
    won = [one for one in won if not any(other in won for other in wording.IMPLIED_BY.get(one, ()))]
    lost = [predicate for predicate in lost if predicate not in wording.DENIALS][: 1 if len(won) > 1 else 2]
    won.sort(key=wording.COMPARATIVES.__contains__)
    clauses = [f"{name} {_both(predicates)}" for name, predicates in ((winner, won), (rival, lost)) if predicates]
    if won and lost:
        text = "; ".join(clauses)
    elif won:
        text = clauses[0] + (f" than {rival}" if won[-1] in wording.COMPARATIVES else f", unlike {rival}" * is_unlike)
    else:
        text = f"{winner} is preferred, since {clauses[0]}" if leads else clauses[0]
    return (_capitalised(text) if leads else text) + "."


def _both(predicates: list[str]) -> str:
    first, *rest = predicates
    return ", and ".join([first, *(part.removeprefix("is ") if first.startswith("is ") else part for part in rest)])


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
