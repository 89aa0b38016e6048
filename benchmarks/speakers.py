"""Quotations and their speakers on en_litbank, from plain text. `fit` learns discourse/weights.toml from its train."""

import argparse
import json
import logging
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import tomli_w
from common import UBIU, WORK, cached_parses, open_resolver, show, timed
from scipy.optimize import minimize

from ubiu_proj.base.columns import Array
from ubiu_proj.book.cast_file import GivenCast
from ubiu_proj.book.reading import before_quotations, read_book, up_to_date
from ubiu_proj.book.records import Book
from ubiu_proj.discourse.attribution import WEIGHTS, Weights, scores, stored_weights
from ubiu_proj.discourse.cues import STRANGERS, Cues
from ubiu_proj.discourse.speakers import prepared_cues
from ubiu_proj.discourse.turn_taking import MOVES, marginals
from ubiu_proj.language.module import Language
from ubiu_proj.parsing.spacy_parser import parse_texts
from ubiu_proj.text.document import Document
from ubiu_proj.text.surface import Surface

#: Weights are drawn towards these, or else 0. LitBank has no paragraphs, so the last two stay as they are set here.
PRIOR = {
    ("speaker", "told"): -2.0,
    ("speaker", "introduced"): 4.0,
    ("speaker", "fresh_subject_for_tag"): 2.0,
    ("speaker", "called"): -3.0,
    ("speaker", "tag_by_name"): 9.0,
    ("speaker", "narrator_against_noun"): -3.0,
    ("speaker", "narrator_against_pronoun"): -8.0,
    ("speaker", "subject_in_paragraph"): 2.5,
    ("stay", "new_paragraph_at_once"): -2.5,
}
PENALTY = 0.3


@dataclass
class Key:
    """A document's words with spaces between them, and its answers by offsets in that text."""

    record: dict

    @cached_property
    def words(self) -> list[str]:
        return list(chain.from_iterable(self.record["sentences"]))

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(word) + 1 for word in self.words), initial=0))

    def _range(self, first: int, last: int) -> tuple[int, int]:
        return self._starts[first], self._starts[last + 1] - 1

    @cached_property
    def quotations(self) -> dict[tuple[int, int], int]:
        return {self._range(*own["span"]): own["speaker"] for own in self.record["quotations"]}

    @cached_property
    def cluster(self) -> Array:
        """By offset: the cluster of the shortest mention there, or -1."""
        cluster = np.full(self._starts[-1] + 1, -1)
        spans = [(last - first, first, last, n) for n, own in enumerate(self.record["clusters"]) for first, last in own]
        for _, first, last, number in sorted(spans, reverse=True):
            cluster[slice(*self._range(first, last))] = number
        return cluster

    def match(self, start: int, end: int) -> tuple[int, int] | None:
        """The quotation that shares most of their joint extent with this one."""
        shares = {(a, b): (min(b, end) - max(a, start)) / (max(b, end) - min(a, start)) for a, b in self.quotations}
        return next((own for own, share in shares.items() if share > 0.5), None)


def measure(keys: list[Key], books: list[Book]) -> list[float]:
    """A character is the key's entity that holds most of its names, or else of its nouns, or else of its pronouns."""
    found = right = 0
    answers = []
    for key, book in zip(keys, books, strict=True):
        votes: dict[str, dict[str, Counter[int]]] = defaultdict(lambda: defaultdict(Counter))
        for mention in book.mentions:
            kind = "pronoun" if mention.character == "Narrator" else mention.kind
            if not (mention.is_quoted and kind == "pronoun"):
                votes[mention.character][kind][int(key.cluster[mention.head])] += 1
        who = {name: (own["name"] or own["noun"] or own["pronoun"]).most_common(1)[0][0] for name, own in votes.items()}
        matched = {key.match(own.start, own.end): own for own in book.quotations}
        for span, quotation in matched.items():
            if span:
                found += 1
                right += (is_right := who.get(quotation.speaker or "") == key.quotations[span])
                answers += [(quotation.confidence, is_right)] * bool(quotation.speaker)
    wanted, given = sum(len(key.quotations) for key in keys), sum(len(book.quotations) for book in books)
    return [200 * found / (wanted + given), 100 * right / wanted, *(100 * np.mean(answers, 0))]


def example(key: Key, document: Document, language: Language) -> tuple[Cues, Array] | None:
    """The cues, and (turns, speakers) which answers are right. A name is best, and then a description."""
    surface = Surface(document, language)
    entities, _, dialogue, _ = before_quotations(surface, GivenCast())
    if not len(dialogue):
        return None
    roles, cues = prepared_cues(entities, dialogue)
    cluster = key.cluster[[surface.range(node, node)[0] for node in entities.heads.head.tolist()]]
    weight = np.where(roles.is_named, 100, np.where(roles.is_pronoun, 1, 3)) * ~roles.is_quoted_participant
    allowed = np.ones(cues.of_speaker["stranger"].shape, bool)
    for quotation, turn in enumerate(dialogue.turn.tolist()):
        if span := key.match(*surface.range(dialogue.first[quotation], dialogue.last[quotation])):
            speakers = cues.speakers[cues.conversation[turn]]
            share = np.array(
                [
                    (weight * (entities.entity == own)) @ np.where(cluster == key.quotations[span], 1, -1)
                    for own in speakers
                ]
            )
            right = share > 0
            known = right & ~cues.of_speaker["only_pronouns"][turn]
            named = right & cues.of_speaker["has_name"][turn]
            best = named if named.any() else known if known.any() else right
            # A tag that names someone else teaches only that the key and the chains differ.
            if not (tagged := cues.of_speaker["tag_by_name"][turn] > 0).any() or (tagged & best).any():
                allowed[turn] = best
                allowed[turn, :STRANGERS] = not right.any()
    return cues, allowed


def fit(examples: list[tuple[Cues, Array]]) -> Weights:
    """The weights that make the right paths likeliest."""
    first = examples[0][0]
    names = [*(("speaker", name) for name in first.of_speaker), *((m, name) for name in first.of_move for m in MOVES)]
    prior = np.array([PRIOR.get(name, 0.0) for name in names])
    stacked = [(np.array([*c.of_speaker.values()], float), np.array([*c.of_move.values()], float)) for c, _ in examples]

    def as_weights(vector: Array) -> Weights:
        weights: Weights = defaultdict(dict)
        for (table, name), value in zip(names, vector.tolist(), strict=True):
            weights[table][name] = value
        return dict(weights)

    def loss(vector: Array) -> tuple[float, Array]:
        total, gradient = PENALTY / 2 * ((vector - prior) ** 2).sum(), PENALTY * (vector - prior)
        for (cues, allowed), (of_speaker, of_move) in zip(examples, stacked, strict=True):
            weight, moves = map(np.exp, scores(cues, as_weights(vector)))
            for turns, size in cues.conversations():
                for sign, mask in ((1, 1), (-1, allowed[turns, :size] + 1e-9)):
                    chance, made, log_sum = marginals(weight[turns, :size] * mask, moves[turns])
                    expected = (
                        np.einsum("fts,ts->f", of_speaker[:, turns, :size], chance),
                        (of_move[:, turns] @ made).ravel(),
                    )
                    total, gradient = total + sign * log_sum, gradient + sign * np.concatenate(expected)
        return total, gradient

    return as_weights(minimize(loss, prior, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x.round(2) + 0.0)


def speed(book: Path) -> None:
    paragraphs = f"(' '.join(own.split()) for own in open({str(book)!r}, encoding='utf-8').read().split('\\n\\n'))"
    parse = f"import spacy; sum(map(len, spacy.load('en_core_web_md').pipe({paragraphs}, batch_size=50)))"
    own, peer = timed([*UBIU, "cast", book, "--lang", "en", "--json"]), timed([sys.executable, "-c", parse])
    show(book.name, ["cast, s", "MB", "spaCy's parse, s", "MB", "ratio"], [[*own, *peer, f"{own[0] / peer[0]:.2f} x"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds en_litbank")
    parser.add_argument("parts", nargs="*", default=["dev"], help="fit, or a split to measure")
    parser.add_argument("-m", "--model", help="such as accurate; the bundled English one by default")
    parser.add_argument("--book", type=Path, help="time `cast` on this English novel instead")
    arguments = parser.parse_args()
    if arguments.book:
        return speed(arguments.book)
    logging.basicConfig(level=logging.ERROR)
    WORK.mkdir(exist_ok=True)
    resolver = open_resolver(arguments.model, "en")
    language = up_to_date(resolver.language)
    for part in arguments.parts:
        split = "train" if part == "fit" else part
        lines = (arguments.corpora / "en_litbank" / f"{split}.jsonl").read_text("utf-8")
        keys = [Key(json.loads(line)) for line in lines.splitlines()]
        texts, names = [" ".join(key.words) for key in keys], [key.record["doc_key"] for key in keys]
        parsed = cached_parses(f"speakers.{split}", partial(parse_texts, texts, names, resolver.language))
        documents = list(resolver.resolve(parsed))
        if part == "fit":
            weights = fit([own for pair in zip(keys, documents, strict=True) if (own := example(*pair, language))])
            heading = "# Written by benchmarks/speakers.py, from LitBank (Sims and Bamman 2020, CC BY 4.0).\n\n"
            WEIGHTS.write_text(heading + tomli_w.dumps(weights), "utf-8")
            stored_weights.cache_clear()
        else:
            header = ["quotations found, F1", "speaker right", "mean confidence", "right where one is named"]
            show(f"en_litbank {part}", header, [[*measure(keys, [read_book(own, language) for own in documents])]])


if __name__ == "__main__":
    main()
