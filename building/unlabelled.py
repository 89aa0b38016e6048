"""The texts that a teacher labels. Most functions give them by name."""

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


def records(path):
    return list(map(json.loads, lines_of(path)))


def all_of(sources, path):
    """The texts of any file under texts/, as a list."""
    if path.parent.name == "unlabelled":
        return [record["text"] for record in records(sources.file(str(path)))]
    if path.parent.name == "xquad":
        articles = json.loads(gzip.decompress(sources.file(str(path)).read_bytes()))["data"]
        return ["\n".join(part["context"].lstrip("\ufeff") for part in article["paragraphs"]) for article in articles]
    return list(_stories(sources, str(path)).values()) if path.name.endswith(".txt.gz") else []


def news(sources, code):
    return _stories(sources, f"texts/ntrex/{_NEWS[code]}.txt.gz")


def _stories(sources, file):
    """NTREX has a sentence a line. A line that ends in a word is a heading."""
    names = lines_of(sources.file("texts/ntrex/DOCUMENT_IDS.tsv.gz"))
    lines = lines_of(sources.file(file))
    return {
        name: "".join(line + ("\n\n" if line[-1:].isalnum() else " ") for _, line in story).strip()
        for name, story in groupby(zip(names, lines, strict=True), lambda row: row[0])
    }


def passages(sources, name, words):
    """Evenly spread passages with about so many words in all."""
    found = records(sources.file(f"texts/unlabelled/{name}.jsonl.gz"))
    step = max(1, round(sum(len(record["text"].split()) for record in found) / words))
    return {record["id"]: record["text"] for record in found[::step]}
