"""The discourse step on labelled texts: its speakers, fitting its tables, and switching its rules off."""

import argparse
import json
import logging
import pickle
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import tomli_w
from common import WORK, Corpus, show
from fit_discourse import Example, fit_tables
from speaker_keys import UNLABELLED, Key, labelled_texts

from ubiu_proj.base.columns import Array
from ubiu_proj.book.reading import read_book
from ubiu_proj.book.records import Book, Quotation
from ubiu_proj.discourse.relinking import Revision, Rule
from ubiu_proj.discourse.walks import Options
from ubiu_proj.discourse.weights import TABLES, Tables, Weights, shipped_tables
from ubiu_proj.evaluation.scorer import score
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.linking.entities import Entities
from ubiu_proj.mentions.spans import spanned_mentions
from ubiu_proj.mentions.tables import Mentions
from ubiu_proj.resolve.chains import options_of
from ubiu_proj.resolve.loading import Resolvers
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document, Entity, Mention

TRAIN = (
    "en_litbank.train",
    "nl_openboek.train",
    "fr_litbank.train",
    "en_passages",
    "en_unbroken",
    "en_news",
    "en_novels",
)
DEV = ("en_litbank.dev", "nl_openboek.dev", "fr_litbank.dev")
#: Corpora with chains and no quotations, which are resolved from their own words.
ORDINARY = ("en_gum.dev",)
#: Only texts with speakers' labels show how often the rule for those is right. These genres are openly licensed.
TRANSCRIPTS, TRANSCRIPT_GENRES = "en_gum.train", ("court", "interview")
FOLDS = 3
HEADING = "# Written by benchmarks/speakers.py. NOTICE credits the corpora.\n\n"

Linked = tuple[Entities, Options]


@dataclass
class Case:
    example: Example
    key: Key | None
    #: The true chains on the words that were resolved, if all are known.
    truth: Document | None

    def resolved(self, tables: Tables | None) -> Document:
        """Without tables, the step is switched off."""
        entities, (story,) = self.example.revised(Weights(tables)) if tables else (self.example.entities, [None])
        heads, chains = entities.heads, defaultdict(lambda: Entity([]))
        rows = np.flatnonzero(np.bincount(entities.entity)[entities.entity] > 1)
        for place, mention in spanned_mentions(heads[rows], heads.span[:, rows]).items():
            chains[entities.entity[rows[place]]].mentions.append(mention)
        return Document(**vars(heads.batch.documents[0]), entities=list(chains.values()), story=story)


def before_the_step(model: str, name: str, sources: list[RawDocument] | list[Document]) -> list[Linked]:
    """What the model makes of each document is kept, so that only the first run is slow."""
    resolver, path = (
        Resolvers(model, name[:2], force=True).for_input(None),
        WORK / f"speakers.{Path(model).stem}.{name}.pickle",
    )
    if not path.exists():
        kept = []
        with patch("ubiu_proj.resolve.chains.revise", return_value=[]):
            for source in sources:
                resolution = resolver.run(resolver.parsed([source]))
                entities, options = resolution.chains.entities, options_of(resolution.analysis, resolution.links)
                heads, (passage,) = entities.heads, entities.heads.batch.documents
                passage.reading = None
                links = entities.entity, entities.stands_alone, entities.antecedent, entities.confidence
                learned = {name: values for name, values in heads.learned.items() if name == "type"}
                kept.append((passage, heads.head, heads.coordinated, *links, learned, options))
        path.write_bytes(pickle.dumps(kept))
    return [
        (Entities(Mentions(Batch([passage], [resolver.language]), head, coordinated, learned), *links), options)
        for passage, head, coordinated, *links, learned, options in pickle.loads(path.read_bytes())
    ]


def cases(shared: Path, model: str, name: str) -> list[Case]:
    corpus, _, split = name.partition(".")
    if name in (*ORDINARY, TRANSCRIPTS):
        documents = Corpus(shared / "corpora" / corpus).read(split)
        if name == TRANSCRIPTS:
            documents = [document for document in documents if document.name.split("_")[1] in TRANSCRIPT_GENRES]
        return list(map(ordinary_case, documents, before_the_step(model, name, documents)))
    keys = labelled_texts(shared, name)
    found = before_the_step(model, name, [RawDocument("text", key.name, 1, key.text) for key in keys])
    # The readers have trained on all three corpora, and the fast models on those of Dutch and French.
    is_seen = split == "train" and (model != "fast" or corpus != "en_litbank")
    spared = json.loads((shared / "reader" / "spared.json").read_text("utf-8")).get(corpus, ())
    return [labelled_case(key, each, is_seen and key.name not in spared) for key, each in zip(keys, found, strict=True)]


def ordinary_case(document: Document, linked: Linked) -> Case:
    entity = np.full(len(document), UNLABELLED)
    for number, chain in enumerate(document.entities):
        entity[[mention.head for mention in chain.mentions]] = number
    return Case(Example(*linked, entity, np.full(len(document), UNLABELLED)), None, document)


def by_offset(key: Key, spans: list[tuple[int, int, int]]) -> Array:
    """The label of the shortest span at each offset."""
    labels = np.full(len(key.text) + 1, UNLABELLED)
    for start, end, label in sorted(spans, key=lambda span: span[0] - span[1]):
        labels[start:end] = label
    return labels


def labelled_case(key: Key, linked: Linked, is_seen: bool) -> Case:
    (passage,) = linked[0].heads.batch.documents
    starts = np.array([start for start, _ in passage.offsets])
    numbered = [(start, end, number) for number, (start, end, _) in enumerate(key.quotations)]
    entity, speaker, quotation = (by_offset(key, spans)[starts] for spans in (key.mentions, key.quotations, numbered))
    if key.by_paragraph:
        return Case(Example(*linked, entity, speaker, None, False, key.people, is_seen), key, None)
    chains = defaultdict(lambda: Entity([]))
    for start, end, number in key.mentions:
        if words := tuple(range(*np.searchsorted(starts, [start, end]))):
            chains[number].mentions.append(Mention(words, passage.head_of(words)))
    truth = Document(**vars(passage), entities=list(chains.values()))
    return Case(Example(*linked, entity, speaker, quotation, True, key.people, is_seen), key, truth)


def judged(key: Key, book: Book) -> Iterator[tuple[bool, float]]:
    """For each labelled quotation, whether its speaker is right, and the confidence. One that is not found is wrong.

    A character is the key's entity that holds most of its names, or else of its nouns, or else of its pronouns.
    """
    entity, votes = by_offset(key, key.mentions), defaultdict(lambda: defaultdict(Counter))
    for mention in book.mentions:
        kind = "pronoun" if mention.character == "Narrator" else mention.kind
        is_lacking = key.by_paragraph and entity[mention.head] == UNLABELLED
        if not (mention.is_quoted and kind == "pronoun") and not is_lacking:
            votes[mention.character][kind][int(entity[mention.head])] += 1
    who = {name: (by["name"] or by["noun"] or by["pronoun"]).most_common(1)[0][0] for name, by in votes.items()}
    for found, speaker in matched(key, book):
        if speaker != UNLABELLED:
            yield from [(who.get(said.speaker) == speaker, said.confidence) for said in found] or [(False, 0)]


def matched(key: Key, book: Book) -> Iterator[tuple[list[Quotation], int]]:
    """For each of the key's, the quotations that share over half its extent, or that begin in its paragraph."""
    starts, ends = np.array([(said.start, said.end) for said in book.quotations]).reshape(-1, 2).T
    for start, end, speaker in key.quotations:
        shares = (np.minimum(ends, end) - np.maximum(starts, start)) / (
            np.maximum(ends, end) - np.minimum(starts, start)
        )
        found = np.flatnonzero((starts >= start) & (starts < end) if key.by_paragraph else shares > 0.5)
        yield [book.quotations[number] for number in found.tolist()], speaker


def measured(runs: Sequence[tuple[Case, Tables | None]]) -> list[float | None]:
    """Speakers that are right, their mean confidence, the F1 of finding quotations, and CoNLL F1."""
    answers, counts, keys, responses = [], Counter[str](), [], []
    for case, tables in runs:
        document = case.resolved(tables)
        if case.truth:
            keys.append(case.truth)
            responses.append(document)
        if case.key and tables:
            book = read_book(document, case.example.entities.heads.batch.languages[0])
            answers += judged(case.key, book)
            if not case.key.by_paragraph:
                counts["all"] += len(book.quotations) + len(case.key.quotations)
                counts["found"] += sum(len(found) > 0 for found, _ in matched(case.key, book))
    right, confidence = 100 * np.mean(answers, 0) if answers else (None, None)
    return [
        right,
        confidence,
        200 * counts["found"] / counts["all"] if counts else None,
        score(keys, responses)["conll"] if keys else None,
    ]


def held_out(corpora: dict[str, list[Case]]) -> dict[str, list[tuple[Case, Tables]]]:
    """Each case with tables that were fitted without it."""
    folds = [
        fit_tables([case.example for name in TRAIN for n, case in enumerate(corpora[name]) if n % FOLDS != fold])
        for fold in range(FOLDS)
    ]
    return {name: [(case, folds[n % FOLDS]) for n, case in enumerate(each)] for name, each in corpora.items()}


def switched_off(runs: dict[str, list[tuple[Case, Tables]]]) -> Iterator[list[object]]:
    """For each rule, what each corpus loses without it: in speakers, and in CoNLL F1."""
    merge, whole = Revision.merge, {name: measured(each) for name, each in runs.items()}
    patches = {
        rule.name: patch.object(
            Revision,
            "merge",
            lambda self, used, *rest, off=rule, **more: used is off or merge(self, used, *rest, **more),
        )
        for rule in Rule
        if rule is not Rule.LEFT_BEHIND
    }
    patches["descriptions"] = patch("ubiu_proj.discourse.descriptions.Descriptions.meant", return_value=[])
    for name, switch in patches.items():
        with switch:
            pairs = [zip(whole[corpus][::3], measured(each)[::3], strict=True) for corpus, each in runs.items()]
        yield [name, *(" / ".join("" if on is None else f"{on - off:+.1f}" for on, off in pair) for pair in pairs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds corpora, texts and books")
    parser.add_argument("parts", nargs="*", default=["dev"], help="any of fit, dev, folds and rules")
    parser.add_argument("-m", "--model", default="accurate")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    WORK.mkdir(exist_ok=True)
    tier = "fast" if arguments.model == "fast" else "reader"
    header = ["", "speaker right", "mean confidence", "quotations found, F1", "CoNLL F1", "without the step"]

    @cache
    def load(name: str) -> list[Case]:
        return cases(arguments.shared, arguments.model, name)

    @cache
    def folds() -> dict[str, list[tuple[Case, Tables]]]:
        return held_out({name: load(name) for name in TRAIN + ORDINARY})

    for part in arguments.parts:
        if part == "fit":
            examples = [case.example for name in (*TRAIN, TRANSCRIPTS) for case in load(name)]
            (TABLES / f"{tier}.toml").write_text(HEADING + tomli_w.dumps(fit_tables(examples)), "utf-8")
            shipped_tables.cache_clear()
            continue
        if part == "dev":
            runs = {name: [(case, shipped_tables(tier)) for case in load(name)] for name in DEV + ORDINARY}
        else:
            runs = folds()
        if part == "rules":
            show("What is lost without each rule: speakers / CoNLL F1", ["", *runs], list(switched_off(runs)))
        else:
            rows = [
                [name, *measured(each), measured([(case, None) for case, _ in each if case.truth])[-1]]
                for name, each in runs.items()
            ]
            show(f"{arguments.model}, {part}", header, rows)


if __name__ == "__main__":
    main()
