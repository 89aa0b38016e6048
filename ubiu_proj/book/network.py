"""Who appears with whom, and who speaks to whom."""

from collections import Counter, defaultdict
from itertools import permutations

import networkx as nx

from ubiu_proj.book.records import Book

#: In code points: two characters appear together once for each such stretch in which both are present.
_STRETCH = 1000


def network(book: Book) -> "nx.DiGraph[str]":
    """One is present who speaks or whom the narrator mentions, but not one who is only spoken of."""
    present: dict[int, set[str]] = defaultdict(set)
    for mention in book.mentions:
        if not mention.is_quoted:
            present[mention.start // _STRETCH].add(mention.character)
    spoken = Counter[tuple[str, str]]()
    for quotation in book.quotations:
        if quotation.speaker:
            present[quotation.start // _STRETCH].add(quotation.speaker)
            if quotation.addressee:
                spoken[quotation.speaker, quotation.addressee] += 1
    together = Counter(pair for names in present.values() for pair in permutations(sorted(names), 2))
    graph: nx.DiGraph[str] = nx.DiGraph()
    for own in book.cast:
        graph.add_node(own.name, label=own.name, gender=own.gender, mentions=own.mentions, quotations=own.quotations)
    for pair in sorted({*together, *spoken}):
        graph.add_edge(*pair, appears_with=together[pair], speaks_to=spoken[pair], weight=together[pair] + spoken[pair])
    return graph
