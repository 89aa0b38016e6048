"""The network as a picture. The characters stand in a ring, so that no line runs behind anyone."""

import math
from collections.abc import Iterator
from textwrap import shorten
from typing import NamedTuple

import networkx as nx
import numpy as np

from ubiu_proj.book.records import Character

#: In the picture's units: the ring's radius, a spot's least and greatest, and a line's least and greatest width.
_RING, _RADII, _WIDTHS = 200, (5, 24), (0.8, 11.8)
_WIDTH_POWER, _LONGEST_LABEL = 0.8, 18
#: All ties would hide each other, so each character keeps so many. So many quotations make a tie one of speech.
_STRONGEST, _TALK = 4, 3


class Spot(NamedTuple):
    character: Character
    label: str
    x: int
    y: int
    radius: float


class Tie(NamedTuple):
    #: Places in the cast.
    one: int
    other: int
    talk: int
    together: int
    width: float
    is_talk: bool
    is_weak: bool


def spots_of(cast: list[Character]) -> list[Spot]:
    """The most mentioned alternate between the two sides, from the top down."""
    spots = []
    for number, character in enumerate(cast):
        row, is_right = divmod(number, 2)
        angle = (row + 0.5) * math.pi / math.ceil(len(cast) / 2)
        x, y = round(_RING * math.sin(angle)), -round(_RING * math.cos(angle))
        radius = np.interp(math.sqrt(character.mentions / max(cast[0].mentions, 1)), (0, 1), _RADII)
        label = shorten(character.name, _LONGEST_LABEL, placeholder="…")
        spots.append(Spot(character, label, x if is_right else -x, y, float(radius)))
    return spots


def ties_of(cast: list[Character], graph: "nx.DiGraph[str]") -> Iterator[Tie]:
    """The weakest first, so that the strongest are drawn on top."""
    names = [character.name for character in cast]
    together, spoken = (nx.to_numpy_array(graph, names, int, weight=key) for key in ("appears_with", "speaks_to"))
    talk = spoken + spoken.T
    strength = together + talk
    is_kept = strength >= np.sort(strength)[:, -_STRONGEST:].min(1, keepdims=True)
    for a, b in sorted(np.argwhere(np.triu(strength)).tolist(), key=lambda pair: strength[*pair]):
        width = float(np.interp((strength[a, b] / strength.max()) ** _WIDTH_POWER, (0, 1), _WIDTHS))
        yield Tie(a, b, talk[a, b], together[a, b], width, talk[a, b] >= _TALK, not (is_kept[a, b] or is_kept[b, a]))
