"""How well a language module fits a corpus, and which rule to write next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.features.mention import symbols
from ubiu_proj.language.module import Language
from ubiu_proj.mentions.gold import gold_mentions
from ubiu_proj.mentions.heads import propose_heads
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import require_parse
from ubiu_proj.text.words import UNKNOWN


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
    batch = Batch(documents, [language] * len(documents))
    batch.report_repairs()
    gold = gold_mentions(batch, documents)
    key = gold.mentions
    if not len(key):
        raise UbiuError(f"{documents[0].source}: there are no mentions to check against; give an annotated corpus")
    true, found = np.zeros(len(batch), bool), batch.flag("head")
    true[key.head] = True
    heads = propose_heads(batch, "head", coordinations=False)
    row = gold.rows_for(heads)
    spans = batch.phrases.dependency_yield[:, heads.head[row >= 0]] == gold.span[:, row[row >= 0]]
    pronouns = batch.flag("pronoun")[key.head]
    shares = {
        "head recall": found[true],
        "head precision": true[found],
        "candidate recall": batch.flag("candidate")[true],
        "span accuracy": spans.all(0),
    }
    for tag in ("number", "gender"):
        known = ~symbols(key, tag).equals(UNKNOWN)
        shares |= {f"{tag} known": known, f"{tag} known, pronouns": known[pronouns]}
    percentages = {name: 100 * float(hits.sum()) / max(1, len(hits)) for name, hits in shares.items()}
    return Check(percentages, *(_patterns(batch, wrong, true, top) for wrong in (true & ~found, found & ~true)))


def _patterns(batch: Batch, wrong: Array, true: Array, top: int) -> list[Pattern]:
    """By UPOS and relation, or by XPOS where the module has not yet given a word its UPOS."""
    tags = zip(*(batch.column(name).strings() for name in ("upos", "xpos", "deprel")), strict=True)
    rules = [
        f"xpos={xpos} deprel={deprel}" if upos == "_" else f"upos={upos} deprel={deprel}" for upos, xpos, deprel in tags
    ]
    totals, hits = Counter(rules), Counter(rules[node] for node in np.flatnonzero(true).tolist())
    nodes = np.flatnonzero(wrong).tolist()
    first = {rules[node]: node for node in reversed(nodes)}
    return [
        Pattern(rule, count, 100 * hits[rule] / totals[rule], in_context(batch, first[rule]))
        for rule, count in Counter(rules[node] for node in nodes).most_common(top)
    ]


def in_context(batch: Batch, node: int) -> str:
    start, end = batch.sentence_start[batch.sentence[node] : batch.sentence[node] + 2]
    form = batch.column("form")
    return " ".join(
        f"[{form.at(n)}]" if n == node else form.at(n) for n in range(max(start, node - 3), min(end, node + 3))
    )
