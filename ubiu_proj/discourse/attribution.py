"""Who speaks each turn, and to whom."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.discourse.cues import Cues
from ubiu_proj.discourse.turn_taking import MOVES, marginals
from ubiu_proj.text.words import NOWHERE

#: benchmarks/speakers.py writes this file.
WEIGHTS = Path(__file__).with_name("weights.toml")
_SURE = 0.7
Weights = dict[str, dict[str, Any]]


@dataclass
class Voice:
    """By turn: a place among its conversation's speakers or NOWHERE, and how likely that is right."""

    place: Array
    confidence: Array

    def entity(self, cues: Cues) -> Array:
        """NOWHERE for a stranger too."""
        return np.where(self.place >= 0, cues.speakers[cues.conversation, self.place], NOWHERE)


@cache
def stored_weights() -> Weights:
    return tomllib.loads(WEIGHTS.read_text("utf-8"))


def scores(cues: Cues, weights: Weights) -> tuple[Array, Array]:
    """The log-weights of each turn's speakers and moves."""
    fit = sum(weights["speaker"].get(name, 0.0) * values for name, values in cues.of_speaker.items())
    moves = [sum(weights[move].get(name, 0.0) * values for name, values in cues.of_move.items()) for move in MOVES]
    return np.asarray(fit), np.array(moves).T


def find_speakers(cues: Cues, weights: Weights | None = None) -> Voice:
    fit, moves = map(np.exp, scores(cues, weights or stored_weights()))
    chance = np.zeros(fit.shape)
    for turns, size in cues.conversations():
        # Nothing tells the two strangers apart, so the one who might speak first is the first.
        fit[turns.start, 1] = 0
        chance[turns, :size] = marginals(fit[turns, :size], moves[turns])[0]
    # "Said the stranger" is true as it stands, unless it is fairly sure who that is.
    own = cues.of_speaker["tag_by_noun"] - cues.of_speaker["tag_by_noun_with_name"]
    is_kept = own.any(1) & (chance.max(1) < _SURE)
    return Voice(np.where(is_kept, own.argmax(1), chance.argmax(1)), np.where(is_kept, _SURE, chance.max(1)))


def find_addressees(cues: Cues, speaker: Voice, entity: Array) -> Voice:
    """Whoever is called by name, or else the last other speaker, or else the next."""
    turns = np.arange(len(cues.conversation))
    changes = np.diff(speaker.place + 100 * cues.conversation, prepend=-1) != 0
    starts = np.flatnonzero(changes)
    run = np.cumsum(changes) - 1
    before, after = starts[run] - 1, np.append(starts[1:], 0)[run]
    has_before = (before >= 0) & (cues.conversation[before] == cues.conversation)
    has_after = (after > turns) & (cues.conversation[after] == cues.conversation)
    other = np.where(has_before, before, after)
    is_agreed = has_before & has_after & (speaker.place[before] == speaker.place[after])
    place = np.where(has_before | has_after, speaker.place[other], NOWHERE)
    confidence = speaker.confidence[other] * np.where(is_agreed, 0.95, 0.75)
    called = (cues.speakers[cues.conversation] == entity[cues.addressed][:, None]) & (cues.addressed >= 0)[:, None]
    # "Sir" or "my dear" is nobody new.
    is_called = called.any(1) & (called.argmax(1) != speaker.place)
    is_called &= cues.of_speaker["has_name"][turns, called.argmax(1)] | (place < 0)
    return Voice(np.where(is_called, called.argmax(1), place), np.where(is_called, 0.9, confidence))
