"""The network as a picture. The characters stand in a ring, so that no line runs behind anyone."""

import math
from html import escape
from textwrap import shorten

import networkx as nx
import numpy as np

from ubiu_proj.book.records import Character

_WIDTH, _HEIGHT, _RADIUS = 760, 480, 200
_LONGEST_LABEL = 18
#: All ties would hide each other, so each character keeps so many. So many quotations make a tie one of speech.
_STRONGEST, _TALK = 4, 3


def drawn_network(characters: list[Character], graph: "nx.DiGraph[str]") -> tuple[str, str]:
    """The drawing, and the style by which pointing at a character shows only their ties."""
    names = [character.name for character in characters]
    if not names:
        return "", ""
    together, spoken = (
        nx.to_numpy_array(graph.subgraph(names), names, weight=key) for key in ("appears_with", "speaks_to")
    )
    talk = spoken + spoken.T
    ties, lines = together + talk, []
    # The most mentioned alternate between the two sides, from the top down.
    order = np.arange(len(names))
    angle = (order // 2 + 0.5) * np.pi / math.ceil(len(names) / 2)
    direction = np.column_stack([np.sin(angle) * np.where(order % 2, 1, -1), -np.cos(angle)])
    place = (_RADIUS * direction).round()
    kept = ties >= np.maximum(np.sort(ties)[:, -min(_STRONGEST, len(names))], 1)[:, None]
    for a, b in sorted(zip(*np.nonzero(np.triu(ties)), strict=True), key=lambda pair: ties[pair]):
        kind = ("talk" if talk[a, b] >= _TALK else "meet") + ("" if kept[a, b] or kept[b, a] else " weak")
        note = f"{names[a]} and {names[b]}: {talk[a, b]:.0f} quotations, and together {together[a, b]:.0f} times"
        start, bend, end = (f"{x:.0f} {y:.0f}" for x, y in (place[a], (place[a] + place[b]) / 4, place[b]))
        width = 0.8 + 11 * (ties[a, b] / ties.max()) ** 0.8
        path = f'class="{kind} t{a} t{b}" d="M{start}Q{bend} {end}" stroke-width="{width:.1f}"'
        lines.append(f"<path {path}><title>{escape(note)}</title></path>")
    for number, (character, (x, y)) in enumerate(zip(characters, place.tolist(), strict=True)):
        radius, side = 5 + 19 * math.sqrt(character.mentions / max(characters[0].mentions, 1)), 1 if number % 2 else -1
        label = escape(shorten(character.name, _LONGEST_LABEL, placeholder="…"))
        circle = f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius:.1f}"/>'
        beside = f'x="{x + side * (radius + 5):.0f}" y="{y:.0f}" text-anchor="{"start" if side > 0 else "end"}"'
        link = f'href="#c{number}" class="n{number} {character.gender}"'
        lines.append(f"<a {link}>{circle}<text {beside}>{label}</text></a>")
    style = "".join(f"svg:has(.n{n}:is(:hover,:focus)) .t{n}{{opacity:.85!important}}" for n in order)
    box = f"{-_WIDTH // 2} {-_HEIGHT // 2} {_WIDTH} {_HEIGHT}"
    return f'<svg viewBox="{box}" aria-label="The network of the main characters">\n' + "\n".join(
        lines
    ) + "\n</svg>", style
