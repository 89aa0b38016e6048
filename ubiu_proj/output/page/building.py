"""One self-contained HTML page. Documents go in as JSON, and the script puts their words on the page as text."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ubiu_proj.base.columns import rank_in_run
from ubiu_proj.evaluation.breakdown import MISSED_MENTION, RIGHT, judge
from ubiu_proj.evaluation.scorer import Comparison
from ubiu_proj.formats import conllu
from ubiu_proj.linking.linker import Outcome
from ubiu_proj.memory.interface import COREFERENT
from ubiu_proj.output.reasons import wording
from ubiu_proj.output.reasons.explanation import Explainer
from ubiu_proj.text.document import Document, Mention
from ubiu_proj.text.surface import Surface

_CANDIDATES, _PRECEDENTS, _PRUNED = 4, 3, 3
_SCRIPTS = ("chains.js", "view.js", "reasons.js", "main.js")


def _asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text("utf-8")


def frame() -> tuple[str, str]:
    """What stands before the documents and after them."""
    script = '"use strict";\n' + "".join(map(_asset, _SCRIPTS))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _asset("page.html").replace("{style}", _asset("page.css")).replace("{digest}", digest)
    before, _, after = page.partition("{documents}")
    return before, after.replace("{script}", script)


def whole_page(blocks: Iterable[str]) -> str:
    return "".join(blocks).join(frame())


def sections(explainer: Explainer, numbers: Sequence[int], comparisons: Sequence[Comparison] = ()) -> Iterator[str]:
    """A block of data for each document of a resolution."""
    reasons = _Reasons(explainer) if explainer.resolver.model.memory else None
    for index, (document, number) in enumerate(zip(explainer.resolution.chains.documents, numbers, strict=True)):
        data = _document_data(Surface(document, explainer.resolver.language), number)
        if reasons:
            data["reasons"] = reasons.of_document(index)
        if comparisons:
            _add_differences(data, document, comparisons[index])
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
        yield f'<script type="application/json" class="document">{text}</script>\n'


def _document_data(surface: Surface, number: int) -> dict[str, Any]:
    document = surface.document
    index = {id(mention): n for n, mention in enumerate(document.mentions())}
    mentions = []
    for entity_number, entity in enumerate(document.entities):
        best = surface.representative(entity)
        for mention in entity.mentions:
            own: dict[str, Any] = {"first": mention.words[0], "last": mention.words[-1], "head": mention.head}
            own["entity"] = entity_number
            if mention is best:
                own["names"] = surface.short_span(mention)
            if mention.confidence is not None:
                own |= {"confidence": round(mention.confidence, 2), "antecedent": index.get(id(mention.antecedent))}
            mentions.append(own)
    return {
        "name": document.name,
        "number": number,
        "conllu": conllu.write(document.with_entities([]), number),
        "mentions": mentions,
    }


def _add_differences(data: dict[str, Any], document: Document, comparison: Comparison) -> None:
    index = {id(mention): n for n, mention in enumerate(document.mentions())}
    overt = document.overt_nodes()
    key_words = {placed[0].entity: placed[0].words for placed in reversed(comparison.key)}
    key_entity = {id(comparison.response[r][0].mention): comparison.key[k][0].entity for k, r in comparison.matched}

    def nodes(words: tuple[float, ...]) -> list[int]:
        return [overt[max(0, int(word) - 1)] for word in (words[0], words[-1])]

    data["missed"] = []
    for verdict, placed in judge(comparison):
        if verdict == MISSED_MENTION:
            data["missed"].append({"span": nodes(placed.words), "key": nodes(key_words[placed.entity])})
        elif verdict != RIGHT:
            own = data["mentions"][index[id(placed.mention)]]
            own["error"] = verdict
            if id(placed.mention) in key_entity:
                own["key"] = nodes(key_words[key_entity[id(placed.mention)]])


class _Reasons:
    """The leading candidates of every mention and their nearest examples, found in one search for the whole batch."""

    def __init__(self, explainer: Explainer) -> None:
        self._explainer, self._analysis = explainer, explainer.resolution.analysis
        pairs, links = self._analysis.pairs, explainer.resolution.links
        order = np.lexsort((-links.share, links.outcome != Outcome.LINKED, pairs.anaphor))
        leading = (rank_in_run(pairs.anaphor) < _CANDIDATES) | (links.chosen[pairs.anaphor] == order)
        self._shown = order[leading]
        self._columns = [column[self._shown] for column in explainer.columns]
        self._rows, self._distances = explainer.engine.nearest(self._columns, _PRECEDENTS)
        self._anaphor = self._analysis.paired_rows[pairs.anaphor[self._shown]]

    def of_document(self, index: int) -> dict[str, Any]:
        explainer, analysis = self._explainer, self._analysis
        heads, links, memory = analysis.heads, explainer.resolution.links, explainer.memory
        offset = int(heads.batch.document_start[index])
        low, high = np.searchsorted(heads.document[self._anaphor], [index, index + 1])
        shown, stored = self._shown[low:high], self._rows[low:high]
        used = np.unique(stored[stored >= 0])
        columns = [column[low:high].compact() for column in self._columns]
        examples = [column[used].compact() for column in memory.instances.columns]
        origin = ("antecedent_word", "anaphor_word", "document", "anaphor_sentence", "learned")

        def table(name: str, column: Any) -> dict[str, Any]:
            return {
                "names": [wording.describe_value(name, value) for value in column.names],
                "codes": column.codes.tolist(),
            }

        return {
            "features": [wording.describe_feature(name) for name in explainer.features],
            "outcomes": {int(outcome): text for outcome, text in wording.OUTCOMES.items()},
            "mentions": self._mention_reasons(index, offset, self._anaphor[low:high]),
            "pairs": {
                "head": (analysis.pairs.heads[0][shown] - offset).tolist(),
                "share": links.share[shown].round(2).tolist(),
                "outcome": links.outcome[shown].tolist(),
                "values": list(map(table, explainer.features, columns)),
                "nearest": np.where(stored >= 0, np.searchsorted(used, stored), -1).tolist(),
                "distances": np.nan_to_num(self._distances[low:high], posinf=0).round(3).tolist(),
            },
            "examples": {
                "coreferent": memory.instances.labels[used].equals(COREFERENT).astype(int).tolist(),
                "values": list(map(table, explainer.features, examples)),
                "origin": [table("word", memory.origin[name][used].compact()) for name in origin],
                "context": {n: text for n, row in enumerate(used.tolist()) if (text := explainer.context(row))},
            },
        }

    def _mention_reasons(self, index: int, offset: int, anaphors: Any) -> list[dict[str, Any]]:
        explainer, analysis = self._explainer, self._analysis
        row_of = {id(mention): row for row, mention in explainer.resolution.chains.written.items()}

        def reasons(mention: Mention) -> dict[str, Any]:
            row = row_of[id(mention)]
            voted, offered = explainer.pair_rows(row)
            own: dict[str, Any] = {"pairs": anaphors.searchsorted([row, row + 1]).tolist(), "voted": len(voted)}
            if mention.confidence is None:
                own["why"] = explainer.why_unlinked(row)
            if analysis.first_pass_probability is not None and len(offered) > len(voted):
                pruned = offered.start + np.flatnonzero(analysis.pruned[offered.start : offered.stop])
                best = pruned[np.argsort(-analysis.first_pass_probability[pruned], kind="stable")[:_PRUNED]]
                own["pruned"] = [len(offered) - len(voted), *(analysis.candidates.heads[0][best] - offset).tolist()]
            return own

        return list(map(reasons, explainer.resolution.chains.documents[index].mentions()))
