"""The texts that a teacher labels. Each function gives them by name."""

import gzip
import json
from itertools import groupby

#: NTREX's file for each language.
_NEWS = {
    "en": "src.eng", "ca": "ref.cat", "de": "ref.deu", "fr": "ref.fra", "hu": "ref.hun", "it": "ref.ita",
    "nl": "ref.nld", "es": "ref.spa",
}  # fmt: skip


def lines_of(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [line.strip() for line in file]


def news(sources, code):
    """NTREX has a sentence a line. A line that ends in a word is a heading."""
    names = lines_of(sources.file("texts/ntrex/DOCUMENT_IDS.tsv.gz"))
    lines = lines_of(sources.file(f"texts/ntrex/{_NEWS[code]}.txt.gz"))
    return {
        name: "".join(line + ("\n\n" if line[-1:].isalnum() else " ") for _, line in story).strip()
        for name, story in groupby(zip(names, lines, strict=True), lambda row: row[0])
    }


def passages(sources, name, words):
    """Evenly spread passages with about so many words in all."""
    records = list(map(json.loads, lines_of(sources.file(f"texts/unlabelled/{name}.jsonl.gz"))))
    step = max(1, round(sum(len(record["text"].split()) for record in records) / words))
    return {record["id"]: record["text"] for record in records[::step]}
