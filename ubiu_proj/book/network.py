"""Who appears with whom, and who speaks to whom."""

import re
from collections import Counter, defaultdict
from itertools import permutations

import networkx as nx

from ubiu_proj.book.records import Book

#: In code points: two characters appear together once for each such stretch in which both are present.
_STRETCH = 1000
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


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
    for each in book.cast:
        graph.add_node(each.name, gender=each.gender, mentions=each.mentions, quotations=each.quotations)
    for pair in sorted({*together, *spoken}):
        graph.add_edge(*pair, appears_with=together[pair], speaks_to=spoken[pair], weight=together[pair] + spoken[pair])
    return graph


def without_controls(graph: "nx.DiGraph[str]") -> "nx.DiGraph[str]":
    """For GraphML: names as labels too, with escapes for the characters that XML cannot hold."""
    graph = nx.relabel_nodes(graph, lambda name: _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], name))
    nx.set_node_attributes(graph, {name: name for name in graph}, "label")
    graph.graph["made_by_ubiu"] = True
    return graph
