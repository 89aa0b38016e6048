"""How well a language module fits a corpus, and which rule to write next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .columns import Array
from .document import Document
from .errors import UbiuError
from .features.mention import symbols
from .fitness import require_parse
from .language.module import Language
from .markables.heads import annotated_mentions, propose_heads
from .mentions import Text
from .words import UNKNOWN


@dataclass
class Pattern:
    #: A rule that matches these words.
    rule: str
    count: int
    #: Of all words that match the rule, the percentage that head a mention.
    mentions: float
    example: str


@dataclass
class Check:
    percentages: dict[str, float]
    missed: list[Pattern]
    spurious: list[Pattern]


def check_language(language: Language, documents: Sequence[Document], top: int) -> Check:
    require_parse(documents, "checking a module")
    text = Text(documents, [language] * len(documents))
    text.report_repairs()
    annotation = annotated_mentions(text)
    key = annotation.mentions
    if not len(key):
        raise UbiuError(f"{documents[0].source}: there are no mentions to check against; give an annotated corpus")
    true, found = np.zeros(len(text), bool), text.flag("head")
    true[key.head] = True
    heads = propose_heads(text, "head", coordinations=False)
    row = annotation.rows_for(heads)
    spans = text.phrases.dependency_yield[:, heads.head[row >= 0]] == annotation.span[:, row[row >= 0]]
    pronouns = text.flag("pronoun")[key.head]
    shares = {
        "head recall": found[true],
        "head precision": true[found],
        "candidate recall": text.flag("candidate")[true],
        "span accuracy": spans.all(0),
    }
    for tag in ("number", "gender"):
        known = ~symbols(key, tag).equals(UNKNOWN)
        shares |= {f"{tag} known": known, f"{tag} known, pronouns": known[pronouns]}
    percentages = {name: 100 * float(hits.sum()) / max(1, len(hits)) for name, hits in shares.items()}
    return Check(percentages, *(_patterns(text, wrong, true, top) for wrong in (true & ~found, found & ~true)))


def _patterns(text: Text, wrong: Array, true: Array, top: int) -> list[Pattern]:
    """By UPOS and relation, or by XPOS where the module has not yet given a word its UPOS."""
    tags = zip(*(text.column(name).strings() for name in ("upos", "xpos", "deprel")), strict=True)
    rules = [
        f"xpos={xpos} deprel={deprel}" if upos == "_" else f"upos={upos} deprel={deprel}" for upos, xpos, deprel in tags
    ]
    totals, hits = Counter(rules), Counter(rules[node] for node in np.flatnonzero(true).tolist())
    nodes = np.flatnonzero(wrong).tolist()
    first = {rules[node]: node for node in reversed(nodes)}
    return [
        Pattern(rule, count, 100 * hits[rule] / totals[rule], _in_context(text, first[rule]))
        for rule, count in Counter(rules[node] for node in nodes).most_common(top)
    ]


def _in_context(text: Text, node: int) -> str:
    start, end = text.sentence_start[text.sentence[node] : text.sentence[node] + 2]
    form = text.column("form")
    return " ".join(
        f"[{form.at(n)}]" if n == node else form.at(n) for n in range(max(start, node - 3), min(end, node + 3))
    )
