"""The record of a resolved text: a line of `--to jsonl`, `Result.to_dict()`, and the answer of the server."""

from dataclasses import is_dataclass, replace
from typing import Any

from ubiu_proj.formats import jsonl
from ubiu_proj.output.findings import Findings
from ubiu_proj.rewriting.settings import RewriteSettings


def record_of(found: Findings, settings: RewriteSettings) -> jsonl.Record:
    """Plain data, as JSON would give it back. docs/formats.md lists the keys."""
    surface, rewritten = found.surface, found.rewrite(settings)
    record = jsonl.record_of(replace(found.document, text=surface.text, offsets=surface.offsets))
    chains = _chains(found, record["char_clusters"])
    singletons = [chain["mentions"][0] for chain in chains if len(chain["mentions"]) == 1]
    added = {"chains": chains, "singletons": singletons, "edits": rewritten.edits, "chunks": rewritten.chunks}
    return jsonl.with_given_keys(record | _plain(added), found.document)


def _chains(found: Findings, clusters: list[list[list[int]]]) -> list[dict[str, Any]]:
    """One for each cluster. These lack zeros, so mentions are known by their ranges."""
    span, text, summaries, confidences = found.surface.span, found.surface.text, {}, {}
    for entity, summary in zip(found.document.entities, found.summaries, strict=True):
        for mention in entity.mentions:
            summaries[span(mention)] = summary
            confidences[span(mention)] = mention.confidence and round(mention.confidence, 3)

    def chain(cluster: list[list[int]]) -> dict[str, Any]:
        summary = summaries[cluster[0][0], cluster[0][1]]
        return {
            "name": summary.name,
            "type": summary.type,
            "representative": span(summary.representative),
            "mentions": [{"text": text[start:end], "start": start, "end": end} for start, end in cluster],
            "confidences": [confidences[start, end] for start, end in cluster],
        }

    return list(map(chain, clusters))


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return _plain(vars(value)) if is_dataclass(value) else value
