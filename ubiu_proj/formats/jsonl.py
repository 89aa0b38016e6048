"""Coreference jsonlines: `doc_key`, `sentences`, `speakers`, and `clusters` with inclusive word indices.

A document that came from plain text also gets `text`, and `char_clusters` with exclusive ends. A line with `text`
and no words is plain text. Other keys are carried through.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ubiu_proj.base.files import document_name
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.formats.spans import set_chains, word_ranges
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY


def split(lines: Iterable[str], source: str) -> Iterator[RawDocument]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            raw = RawDocument("jsonl", source, number, line.lstrip("\ufeff"))
            if '"text"' in line and _is_plain_text(record := _load(raw)):
                name = _name(record) or f"{document_name(source)}-{number}"
                raw = RawDocument("text", source, number, record["text"], name=name, record=record)
            yield raw


def _load(raw: RawDocument) -> dict[str, Any]:
    try:
        record = json.loads(raw.text)
        if "\\ud" in raw.text.lower():  # half a surrogate pair could not be written again
            json.dumps(record, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise raw.error(raw.first_line, f"this is not JSON ({error}); give one whole document a line") from None
    if not isinstance(record, dict):
        raise raw.error(raw.first_line, "this is no JSON object; give one whole document a line, in { }")
    return record


def _is_plain_text(record: dict[str, Any]) -> bool:
    has_words = _nested(record.get("sentences"), 2, str) and any(record["sentences"])
    return isinstance(record.get("text"), str) and not has_words


def _name(record: dict[str, Any]) -> str:
    return next((_one_line(str(record[key])) for key in ("doc_key", "id") if record.get(key) is not None), "")


def _nested(value: Any, depth: int, kind: type) -> bool:
    if depth == 0:
        return type(value) is kind or (kind is int and type(value) is float and value.is_integer())
    return isinstance(value, list) and all(_nested(item, depth - 1, kind) for item in value)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def parse(raw: RawDocument) -> Document:
    line = raw.first_line
    record = _load(raw)
    if not _nested(record.get("sentences"), 2, str) or not any(record["sentences"]):
        raise raw.error(line, 'a document needs "text", a string, or "sentences", a list of lists of words')
    speakers = record.get("speakers") or []
    if not _nested(speakers, 2, str):
        raise raw.error(line, '"speakers" must be a list of lists of names, shaped like "sentences"')
    document = Document(_name(record) or f"document{line}", raw.source, "jsonl", original=record)
    for index, words in enumerate(record["sentences"]):
        raw.check_length(len(words), line)
        speaker = _one_line(speakers[index][0]) if index < len(speakers) and speakers[index] else "-"
        if words:
            comments = [] if speaker in ("", "-") else [f"# speaker = {speaker}"]
            document.add_sentence([_one_line(word) or EMPTY for word in words], comments, line)
    clusters = record.get("clusters") or []
    if not _nested(clusters, 3, int):
        raise raw.error(line, '"clusters" must be a list of lists of [first word, last word]')
    for span in (span for cluster in clusters for span in cluster):
        if len(span) != 2 or not 0 <= span[0] <= span[1] < len(document):
            raise raw.error(line, f"the mention {span} is no [first, last] within words 0 to {len(document) - 1}")
    set_chains(document, [[(int(first), int(last)) for first, last in cluster] for cluster in clusters])
    return document


def record_of(document: Document) -> dict[str, Any]:
    """The document's line, as a new dict that the caller may extend and give to `line_of`."""
    position = {node: index for index, node in enumerate(document.overt_nodes())}
    chains = word_ranges(document)
    record = dict(document.original) if isinstance(document.original, dict) else {}
    if document.format != "jsonl" or not record:
        sentences = [[document.form[node] for node in document.overt_nodes(s)] for s in document.sentences]
        speakers = [
            [sentence.comment("speaker") or "-"] * len(words)
            for sentence, words in zip(document.sentences, sentences, strict=True)
        ]
        record.setdefault("doc_key", document.name)
        record |= {"sentences": sentences, "speakers": speakers}
    record["clusters"] = [[[position[first], position[last]] for first, last in chain] for chain in chains]
    if document.text is not None and (offsets := document.offsets) is not None:
        record["text"] = document.text
        record["char_clusters"] = [[[offsets[first][0], offsets[last][1]] for first, last in c] for c in chains]
    return record


def line_of(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


def write(document: Document, number: int) -> str:
    return line_of(record_of(document))
