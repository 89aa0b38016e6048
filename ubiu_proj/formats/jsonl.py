"""Coreference jsonlines: `doc_key`, `sentences`, `speakers`, and `clusters` with inclusive word indices.

A document that came from plain text also gets `text`, and `char_clusters` with exclusive ends. A line with `text`
and no words is plain text. Other keys are carried through.
"""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import document_name
from ubiu_proj.formats.conll2012 import document_key
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.formats.spans import set_chains, word_ranges
from ubiu_proj.formats.speakers import set_speakers, speakers_of
from ubiu_proj.text.document import Document, Entity
from ubiu_proj.text.passage import EMPTY

log = logging.getLogger(__name__)
Record = dict[str, Any]
Clusters = list[list[list[int]]]
#: Keys of UBIU's, e2e-coref's and fastcoref's that describe a line's clusters, and so do not outlive them.
_OF_CLUSTERS = (
    *("types", "char_clusters", "chains", "singletons", "edits", "chunks"),
    *("clusters_strings", "top_spans", "head_scores"),
)
#: Where a line of plain text has a key of UBIU's already, it keeps it, and UBIU's gets this before its name.
PREFIX = "ubiu_"
TEXT_KEY = "text"


def split(lines: Iterable[str], source: str, text_key: str = TEXT_KEY) -> Iterator[RawDocument]:
    """A bad line is left for `parse` to refuse, so that the lines after it can still be read."""
    is_first = True
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        raw = RawDocument("jsonl", source, number, line.lstrip("\ufeff"))
        if is_first and raw.text.lstrip().startswith("["):
            raise raw.error(number, "this is a JSON list; give one document a line, as jq -c '.[]' writes them")
        if is_first and raw.text.strip() == "{":
            raise raw.error(number, "this JSON runs over several lines; give one document a line, as jq -c writes them")
        is_first = False
        with suppress(UbiuError):
            if (text_key != TEXT_KEY or '"text"' in line) and is_plain_text(record := load(raw), text_key):
                name = _name(record) or f"{document_name(source)}-{number}"
                raw = RawDocument("text", source, number, _ours(record)[text_key], name=name, record=record)
        yield raw


def load(raw: RawDocument) -> Record:
    try:
        raw.text.encode()
        record = json.loads(raw.text)
        if "\\ud" in raw.text.lower():  # half a surrogate pair could not be written again
            json.dumps(record, ensure_ascii=False).encode()
    except UnicodeError:
        raise raw.error(raw.first_line, "this is not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        problem = getattr(error, "msg", error)  # the whole message would cite line 1
        raise raw.error(raw.first_line, f"this is not JSON ({problem}); give one whole document a line") from None
    if not isinstance(record, dict):
        raise raw.error(raw.first_line, "this is no JSON object; give one whole document a line, in { }")
    return record


def _ours(record: Record) -> Record:
    """The record with UBIU's values under their usual keys."""
    return record | {key.removeprefix(PREFIX): value for key, value in record.items() if key.startswith(PREFIX)}


def beside(given: Record, added: Record) -> Record:
    """`added`, under keys that `given` does not have."""
    return {PREFIX + key if key in given else key: value for key, value in added.items()}


def with_given_keys(record: Record, document: Document) -> Record:
    """`record` as it is to be written: it replaces no value that came with a plain text."""
    given: Record = document.original if isinstance(document.original, dict) else {}
    is_plain = document.text is not None and "char_clusters" not in given
    taken = [key for key in given if PREFIX + key in given or (is_plain and record.get(key) != given[key])]
    return record | {PREFIX + key: record.get(key) for key in taken} | {key: given[key] for key in taken}


def is_plain_text(record: Record, text_key: str = TEXT_KEY) -> bool:
    record = _ours(record)
    has_words = _nested(record.get("sentences"), 2, str) and any(record["sentences"])
    has_tokens = "clusters" in record and _nested(record.get("tokens"), 1, str)
    return isinstance(record.get(text_key), str) and not has_words and not has_tokens


def _name(record: Record) -> str:
    return next((_one_line(str(record[key])) for key in ("doc_key", "id") if record.get(key) is not None), "")


def _nested(value: Any, depth: int, kind: type) -> bool:
    if depth == 0:
        return type(value) is kind or (kind is int and type(value) is float and value.is_integer())
    return isinstance(value, list) and all(_nested(item, depth - 1, kind) for item in value)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def parse(raw: RawDocument) -> Document:
    line, given = raw.first_line, load(raw)
    record = _ours(given)
    document = Document(_name(record) or f"document{line}", raw.source, "jsonl", original=given)
    sentences, speakers = _words(raw, record)
    for index, words in enumerate(sentences):
        raw.check_length(len(words), line)
        if words:
            sentence = document.add_sentence([_one_line(word) or EMPTY for word in words], line=line)
            set_speakers(document, sentence, speakers[index] if index < len(speakers) else [])
    is_predicted = record.get("predicted_clusters") is not None and (raw.use == "response" or "clusters" not in record)
    key = "predicted_clusters" if is_predicted else "clusters"
    clusters = record.get(key) or []
    if not _nested(clusters, 3, int):
        raise raw.error(line, f'"{key}" must be a list of lists of [first word, last word]')
    for span in (span for cluster in clusters for span in cluster):
        if len(span) != 2 or not 0 <= span[0] <= span[1] < len(document):
            raise raw.error(line, f"the mention {span} is no [first, last] within words 0 to {len(document) - 1}")
    types = _types(record, key)
    chains = ([(int(first), int(last)) for first, last in cluster] for cluster in clusters)
    set_chains(document, zip((Entity([], type=_one_line(type_)) for type_ in types), chains, strict=True))
    return document


def _types(record: Record, key: str) -> list[str]:
    types, count = record.get("types"), len(record.get(key) or [])
    if key == "clusters" and isinstance(types, list) and len(types) == count:
        return [type_ if isinstance(type_, str) else "" for type_ in types]
    return [""] * count


def _words(raw: RawDocument, record: Record) -> tuple[list[list[str]], list[list[str]]]:
    """The words and the speakers, by sentence."""
    sentences, tokens, speakers = record.get("sentences"), record.get("tokens"), record.get("speakers") or []
    if not _nested(sentences, 2, str) and tokens and _nested(tokens, 1, str):
        bounds = list(pairwise([0, *_sentence_starts(tokens), len(tokens)]))
        sentences = [tokens[start:end] for start, end in bounds]
        if _nested(speakers, 1, str):
            speakers = [speakers[start:end] for start, end in bounds]
    if not (sentences and _nested(sentences, 2, str) and any(sentences)):
        shapes = '"text", a string (--text-key names another key); "sentences", a list of lists of words; or "tokens"'
        raise raw.error(raw.first_line, f"a document needs {shapes}")
    if not _nested(speakers, 2, str):
        raise raw.error(raw.first_line, '"speakers" must be a list of lists of names, shaped like "sentences"')
    return sentences, speakers


def _sentence_starts(tokens: list[str]) -> Iterator[int]:
    """fastcoref marks no sentences. One ends at a final mark, and any closing ones, unless lower case follows."""
    ended = False
    for place, token in enumerate(tokens):
        if token in (".", "!", "?", "。"):
            ended = True
        elif ended and token not in (")", "]", "”", "''"):
            ended = False
            if not token[:1].islower():
                yield place


def record_of(document: Document) -> Record:
    """The document's line, as a new dict that the caller may extend and must give to `with_given_keys`."""
    given: Record = _ours(document.original) if isinstance(document.original, dict) else {}
    position = {node: index for index, node in enumerate(document.overt_nodes())}
    chains = word_ranges(document)
    clusters = [[[position[first], position[last]] for first, last in chain] for _, chain in chains]
    types = [entity.type for entity, _ in chains]
    has_words = document.format == "jsonl" and bool(given)
    if has_words and not document.has_new_chains and _is_as_read(given, clusters, types):
        return {**given, "clusters": given.get("clusters") or clusters}
    is_annotated = ("clusters" in given or "predicted_clusters" in given) and (has_words or "char_clusters" in given)
    record = {key: value for key, value in given.items() if not (is_annotated and key in _OF_CLUSTERS)}
    if not has_words:
        record.setdefault("doc_key", document_key(document))
        record["sentences"] = list(map(document.overt_forms, document.sentences))
        record["speakers"] = [speakers_of(document, sentence) for sentence in document.sentences]
    record["clusters"] = clusters
    if any(types):
        record["types"] = types
    if "predicted_clusters" in given:
        record["predicted_clusters"] = clusters
    if has_words and isinstance(given.get("quotations"), list):
        record["quotations"] = _with_new_speakers(given["quotations"], given.get("clusters") or [], clusters)
    offsets = document.offsets or _offsets(document, given)
    if document.text is not None:
        record["text"] = document.text
    if offsets or document.text is not None:
        record["char_clusters"] = [[[offsets[first][0], offsets[last][1]] for first, last in c] for _, c in chains]
    if lost := [key for key in given if key not in record]:
        names = ", ".join(lost)
        log.warning("%s: these keys do not fit the new clusters, and lose their values: %s", document.name, names)
    return record


def _is_as_read(record: Record, clusters: Clusters, types: list[str]) -> bool:
    """Whether these are the record's clusters, which then keep their order, since other keys count on it."""
    key = "clusters" if "clusters" in record else "predicted_clusters"

    def ordered(clusters: Clusters, types: list[str]) -> list[Any]:
        typed = zip(clusters, types, strict=True)
        return sorted((sorted(set(map(tuple, cluster))), _one_line(type_)) for cluster, type_ in typed if cluster)

    return ordered(clusters, types) == ordered(record.get(key) or [], _types(record, key))


def _with_new_speakers(quotations: list[Any], old: Clusters, new: Clusters) -> list[Any]:
    """A speaker is a cluster's index. It becomes that of the new cluster with most of its mentions, or null."""
    owner = {tuple(span): index for index, cluster in enumerate(new) for span in cluster}
    votes = (Counter(owner[span] for span in map(tuple, cluster) if span in owner) for cluster in old)
    heirs = {index: counts.most_common(1)[0][0] for index, counts in enumerate(votes) if counts}
    return [
        {**quotation, "speaker": heirs.get(quotation["speaker"])}
        if isinstance(quotation, dict) and type(quotation.get("speaker")) is int
        else quotation
        for quotation in quotations
    ]


def _offsets(document: Document, record: Record) -> list[tuple[int, int]]:
    """Where the words stand in the text of a record with `char_clusters`, if they can be placed as it says."""
    text, offsets, end = record.get("text"), [], 0
    if not isinstance(text, str) or not _nested(record.get("char_clusters"), 3, int):
        return []
    for word in document.form:
        if (start := text.find(word, end)) < 0:
            return []
        offsets.append((start, end := start + len(word)))
    placed = [
        [[offsets[int(a)][0], offsets[int(b)][1]] for a, b in cluster] for cluster in record.get("clusters") or []
    ]
    return offsets if placed == record["char_clusters"] else []


def line_of(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


def write(document: Document, number: int) -> str:
    return line_of(with_given_keys(record_of(document), document))
