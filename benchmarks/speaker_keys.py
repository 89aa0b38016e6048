"""Texts whose quotations have known speakers, from three corpora and from the labels in speaker_labels/."""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import accumulate, chain
from pathlib import Path
from xml.etree import ElementTree

import regex

from ubiu_proj.formats import read_corpus
from ubiu_proj.text.document import Document

UNLABELLED = -1
_PIECE = regex.compile(r"\w+")
#: A start, an exclusive end, and an entity.
Labelled = tuple[int, int, int]


@dataclass
class Key:
    name: str
    text: str
    mentions: list[Labelled]
    #: With the entity that speaks, or UNLABELLED.
    quotations: list[Labelled]
    #: The entities that are people, where the corpus tells.
    people: set[int] | None = None
    #: Whether only some paragraphs are labelled, each as a whole.
    by_paragraph: bool = False


def _spaced(name: str, words: list[str], mentions: Iterable[Labelled], quotations: Iterable[Labelled]) -> Key:
    """From spans that count words, for a corpus that has neither the spacing nor the paragraphs."""
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))

    def offsets(spans: Iterable[Labelled]) -> list[Labelled]:
        return [(starts[start], starts[end] - 1, entity) for start, end, entity in spans]

    return Key(name, " ".join(words), offsets(mentions), offsets(quotations))


def _mentions(document: Document) -> list[Labelled]:
    return [(m.words[0], m.words[-1] + 1, n) for n, entity in enumerate(document.entities) for m in entity.mentions]


def _aligned(forms: list[str], text: str) -> dict[int, tuple[int, int]]:
    """The range in the text of each word that is found there. The two may divide words differently."""
    given = [(number, piece) for number, form in enumerate(forms) for piece in _PIECE.findall(form)]
    found = list(_PIECE.finditer(text))
    blocks = SequenceMatcher(None, [piece for _, piece in given], [piece[0] for piece in found]).get_matching_blocks()
    return {given[a + step][0]: found[b + step].span() for a, b, size in blocks for step in range(size)}


def _entity_at(mentions: list[Labelled], start: int, end: int) -> int:
    """That of the mention which overlaps the span best."""
    share, entity = max(((min(b, end) - max(a, start)) / (max(b, end) - min(a, start)), n) for a, b, n in mentions)
    return entity if share > 0 else UNLABELLED


def en_litbank(folder: Path, split: str) -> Iterator[Key]:
    for record in map(json.loads, (folder / f"{split}.jsonl").read_text("utf-8").splitlines()):
        mentions = [(first, last + 1, n) for n, cluster in enumerate(record["clusters"]) for first, last in cluster]
        quotations = [(said["span"][0], said["span"][1] + 1, said["speaker"]) for said in record["quotations"]]
        key = _spaced(record["doc_key"], list(chain.from_iterable(record["sentences"])), mentions, quotations)
        key.people = {entity for entity, kind in enumerate(record["types"]) if kind == "PER"}
        yield key


def nl_openboek(folder: Path, split: str) -> Iterator[Key]:
    """A speaker has a name of its own in these files. It is the entity that most of its marked mentions have."""
    for document in read_corpus([folder / f"{split}.conllu"]):
        with gzip.open(folder / "quotations" / f"{document.name}.xml.gz") as stream:
            tree = ElementTree.parse(stream)
        mentions, entities = _mentions(document), defaultdict(Counter[int])
        for mention in tree.iter("mention"):
            entities[mention.get("speaker")][_entity_at(mentions, *_words_of(mention))] += 1
        quotations = [(*_words_of(quote), _commonest(entities[quote.get("speaker")])) for quote in tree.iter("quote")]
        yield _spaced(document.name, document.form, mentions, quotations)


def _words_of(element: ElementTree.Element) -> tuple[int, int]:
    start = int(element.attrib["ttokenno"]) - 1
    return start, start + len("".join(element.itertext()).split())


def _commonest(entities: Counter[int]) -> int:
    return max(entities.keys() - {UNLABELLED}, key=entities.__getitem__, default=UNLABELLED)


def fr_litbank(folder: Path, split: str) -> Iterator[Key]:
    """The quotations are in brat's format, over a text with paragraphs, onto which the chains are carried."""
    for document in read_corpus([folder / f"{split}.conllu"]):
        if not (path := folder / "quotations" / f"{document.name}.txt.gz").exists():
            continue
        text, labels = (
            gzip.decompress(p.read_bytes()).decode() for p in (path, path.parent / f"{document.name}.ann.gz")
        )
        place = _aligned(document.form, text)
        mentions = [
            (place[start][0], place[end - 1][1], entity)
            for start, end, entity in _mentions(document)
            if start in place and end - 1 in place
        ]
        pieces, sources = defaultdict(list), defaultdict(Counter[int])
        for label, kind, offsets in regex.findall(r"(?m)^(T\d+)\t(\w+) ([\d ;]+)", labels):
            pieces[label] = [(kind, *map(int, piece.split())) for piece in offsets.split(";")]
        for source, quotation in regex.findall(r"\tSource Arg1:(\w+) Arg2:(\w+)", labels):
            sources[quotation][_entity_at(mentions, *pieces[source][0][1:])] += 1
        quotations = [
            (start, end, _commonest(sources[label]))
            for label, spans in pieces.items()
            for kind, start, end in spans
            if kind == "Citation"
        ]
        people = {number for number, entity in enumerate(document.entities) if entity.type == "person"}
        yield Key(document.name, text, mentions, sorted(quotations), people)


def _model_labelled(labels: str, texts: dict[str, str], paragraph: str) -> Iterator[Key]:
    """A quotation of these keys is a whole paragraph, and a mention any use of a speaker's words."""
    for line in (Path(__file__).with_name("speaker_labels") / labels).read_text("utf-8").splitlines():
        if line.startswith("#"):
            continue
        name, *speakers = line.split("; ")
        paragraphs = [found.span() for found in regex.finditer(paragraph, texts[name])]
        entity_of, quotations = {}, []
        for entity, speaker in enumerate(speakers):
            entity_of |= dict.fromkeys(regex.sub(r" \d+", "", speaker).split("|"), entity)
            quotations += [(*paragraphs[int(number)], entity) for number in regex.findall(r"\d+", speaker)]
        flat, mentions = texts[name].replace("\n", " "), []
        for use in regex.finditer(r"\b\L<words>\b", flat, words=entity_of):
            start, end = use.span()
            if use[0][0].isupper() and use[0] != "I":  # the rest of the name belongs to it
                start -= len(
                    regex.search(r"(?r)(?:\b\p{Lu}[\w'-]+ |\b[MD]rs?\. )*$", flat[max(0, start - 40) : start])[0]
                )
                end += len(regex.match(r"(?:(?: de)? \p{Lu}\p{Ll}+)*", flat[end : end + 40])[0])
            mentions.append((start, end, entity_of[use[0]]))
        yield Key(name, texts[name], mentions, sorted(quotations), by_paragraph=True)


def passages(shared: Path) -> Iterator[Key]:
    with gzip.open(shared / "texts" / "unlabelled" / "en.novels.jsonl.gz") as lines:
        texts = {record["id"].rpartition("-")[2]: record["text"] for record in map(json.loads, lines)}
    return _model_labelled("passages.txt", texts, r"[^\n]+")


def unbroken(shared: Path) -> Iterator[Key]:
    """The passages without their paragraphs. Unlike LitBank's, they show how the model links text that is new to it."""
    return (replace(key, text=key.text.replace("\n", " ")) for key in passages(shared))


def novels(shared: Path) -> Iterator[Key]:
    texts = {path.stem: path.read_text("utf-8") for path in (shared / "books").glob("*.txt")}
    for key in _model_labelled("novels.txt", texts, r"(?:[^\n]*\S[^\n]*\n?)+"):
        key.people = {entity for _, _, entity in key.mentions}
        yield key


def news(shared: Path) -> Iterator[Key]:
    texts = defaultdict[str, str](str)
    files = (shared / "texts" / "ntrex" / name for name in ("DOCUMENT_IDS.tsv.gz", "src.eng.txt.gz"))
    for story, line in zip(*(gzip.decompress(path.read_bytes()).decode().splitlines() for path in files), strict=True):
        texts[story.strip()] += line + "\n"
    return _model_labelled("news.txt", texts, r"[^\n]+")


def labelled_texts(shared: Path, name: str) -> list[Key]:
    """`name` is such as en_litbank.dev, en_passages or en_novels."""
    corpus, _, split = name.partition(".")
    if split:
        reader = {"en_litbank": en_litbank, "nl_openboek": nl_openboek, "fr_litbank": fr_litbank}[corpus]
        return list(reader(shared / "corpora" / corpus, split))
    return list(
        {"en_passages": passages, "en_unbroken": unbroken, "en_novels": novels, "en_news": news}[corpus](shared)
    )
