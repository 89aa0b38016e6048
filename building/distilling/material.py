"""The text that both readers read, as subwords and without any labels of coreference."""

import gzip
import json
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import regex

from building import unlabelled
from building.marked import marked_lines, unmarked
from building.material import SCHEMES, unspared
from building.sources import PINNED
from ubiu_proj.base.columns import run_starts
from ubiu_proj.encoding.vocabulary import load_vocabulary
from ubiu_proj.formats import conllu
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.module import load_language
from ubiu_proj.reader.reading import Reader, WordPieces
from ubiu_proj.reader.scripts import script_of

#: A document is an array of these. A bare space and a paragraph break are not solid. With `has_words`, so many words
#: begin and end in the subword. Without, the teacher will find the words and sentences, and `opens_sentence` is a
#: guess that only says where the text may be cut.
SUBWORD = np.dtype([
    ("id", np.int32), ("is_solid", bool), ("has_words", bool), ("begun", np.uint8), ("ended", np.uint8),
    ("opens_sentence", bool), ("speaker", np.uint8),
])  # fmt: skip
_UNPARSED = ("en_tne", "en_craft", "lv_fullstack", "id_indocoref")
#: A treebank is cut into runs of so many sentences. The first of every so many runs is in no reader.
_RUN, _SPARED_RUNS = 20, 12
#: One treebank marks names in `Entity`, in a way of its own.
_NOT_WORDS = regex.compile(r"(?m)^# newdoc.*\n|(?<=Entity=)[^|\n]*")
_SENTENCE_END = regex.compile(r"\n|\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"“]*(?= \P{Ll}|\p{Lo})")


@dataclass
class Source:
    name: str
    documents: list
    #: The scheme that suits it, besides the generic one.
    scheme: int | None = None


def read_material(sources, stored, spared):
    """Every source, without the `spared` documents. `stored` is a reader, whose subwords they get."""

    def reader(code):
        return Reader(stored, load_language(code, True))

    for name, scheme in SCHEMES.items():
        yield Source(f"corpora/{name}", with_words(unspared(sources, name, spared), reader(name[:2])), scheme)
    for name in _UNPARSED:
        records = unlabelled.records(sources.file(f"corpora/{name}/train.jsonl.gz"))
        yield Source(f"partial/{name}", without_words([record["text"] for record in records], reader(name[:2])))
    cases = map(json.loads, sources.file("corpora/en_gap/train.jsonl").read_text("utf-8").splitlines())
    passages = [case["text"] for case in cases if case["id"] not in spared["en_gap"]]
    yield Source("corpora/en_gap", without_words(passages, reader("en")))
    short = [unmarked(line)[0] for name, line in marked_lines().items() if name not in spared["texts"]]
    yield Source("short/texts", without_words(short, reader("ud")))
    for name in PINNED:
        path = PurePosixPath(name)
        if path.parts[0] == "treebanks":
            yield Source(str(path.parent), with_words(_runs(sources.file(name)), reader("ud")))
        elif path.parts[0] == "texts" and (texts := unlabelled.all_of(sources, path)):
            code = path.name[:2] if path.parent.name == "unlabelled" else "ud"
            yield Source(name.removeprefix("texts/"), without_words(texts, reader(code)))


def with_words(documents, reader):
    scripts = [script_of(document, reader.language) for document in documents]
    found = []
    for document, script, subwords in zip(documents, scripts, reader.subwords([s.text for s in scripts]), strict=True):
        first, last = WordPieces.of(subwords, script.words).ends.T
        sentence = np.array(document.sentence_numbers())[document.overt_nodes()]
        speakers = [own.comment("speaker") or "" for own in document.sentences]
        table = _table(subwords, reader, first[run_starts(sentence)])
        table["has_words"] = True
        table["begun"], table["ended"] = (np.bincount(edge, minlength=len(table)) for edge in (first, last))
        table["speaker"][first] = np.unique(["", *speakers], return_inverse=True)[1][1:][sentence]
        found.append(table)
    return found


def without_words(texts, reader):
    lines = ([" ".join(line.split()) for line in text.splitlines()] for text in texts)
    texts = list(filter(None, ("\n".join(filter(None, own)) for own in lines)))
    found = []
    for text, subwords in zip(texts, reader.subwords(texts), strict=True):
        starts = [0, *(end.end() for end in _SENTENCE_END.finditer(text))]
        found.append(_table(subwords, reader, subwords.covering(np.array([starts, starts]).T)[:, 0]))
    return found


def _table(subwords, reader, sentence_starts):
    table = np.zeros(len(subwords.ids), SUBWORD)
    table["id"], table["is_solid"][subwords.solid] = subwords.ids, True
    # A sentence takes along the bare space before it.
    is_space = ~table["is_solid"] & (subwords.ids != load_vocabulary(reader.stored.encoder).closing)
    table["opens_sentence"][sentence_starts - np.append(False, is_space)[sentence_starts]] = True
    return table


def _runs(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        sentences = _NOT_WORDS.sub("", file.read()).strip().split("\n\n")
    runs = ["\n\n".join(sentences[start : start + _RUN]) for start in range(0, len(sentences), _RUN)]
    return [conllu.parse(RawDocument("conllu", str(path), 1, run)) for n, run in enumerate(runs) if n % _SPARED_RUNS]
