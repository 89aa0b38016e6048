"""How right and how complete `--to text` is on en_gum typed as plain text, and how fast.

    python benchmarks/rewriting.py CORPORA            the tables, and docs/rewriting.png
    python benchmarks/rewriting.py CORPORA --refit    fit the confidence again, and show its table on train
    python benchmarks/rewriting.py CORPORA --speed

A replacement is right when its source's head word is spelled like the head or name of a mention in the pronoun's true
entity. Coverage is right replacements over third-person personal and possessive pronouns whose entity has a noun or
name. `--refit` reads only the genres of train that no bundled model has seen.
"""

import argparse
import json
import logging
import os
import re
import subprocess
import sys
from bisect import bisect_left, bisect_right
from collections import Counter
from pathlib import Path

import numpy as np
import tomli_w
from common import HERE, UBIU, WORK, cached_parses, open_resolver, show
from marked import read_cases
from material import OPEN_GENRES

import ubiu_proj
from ubiu_proj.formats import read_corpus
from ubiu_proj.language.module import load_language
from ubiu_proj.output.findings import Findings
from ubiu_proj.output.rewriting import confidence
from ubiu_proj.output.rewriting.proposals import Edit, Proposer
from ubiu_proj.output.rewriting.settings import MIN_CONFIDENCE, RewriteSettings
from ubiu_proj.parsing.spacy_parser import parse_texts
from ubiu_proj.text.batch import batches
from ubiu_proj.text.document import Document
from ubiu_proj.text.surface import running_text

THRESHOLDS = [n / 20 for n in range(20)]
SENTENCE = "Maria bought a lamp and put it on her desk."


class Key:
    """An annotated document as a person would type it: spaces between sentences, blank lines between paragraphs."""

    def __init__(self, gold: Document) -> None:
        lines, offsets = running_text(gold)
        self.gold, self.text, self.offsets = gold, "", []
        for sentence, line in zip(gold.sentences, lines.split("\n"), strict=False):
            self.text += "" if not self.text else " " if sentence.comment("newpar") is None else "\n\n"
            shift = len(self.text) - offsets[sentence.start][0]
            self.offsets += [(start + shift, end + shift) for start, end in offsets[sentence.start : sentence.end]]
            self.text += line
        #: By a pronoun's offset: its entity's heads and names, and those of the entity's members.
        self.words: dict[int, tuple[set[str], set[str]]] = {}
        self.pronouns = 0
        splits = re.findall(
            r"([^=,<]+)<([^,]+)", ",".join(a for own in gold.links.values() for a in own if "Split" in a)
        )
        by_id = {entity.id: entity for entity in gold.entities}
        for entity in gold.entities:
            parts = [*entity.parts, *(by_id[part] for part, whole in splits if whole == entity.id and part in by_id)]
            members = [mention for part in (entity, *parts) for mention in part.mentions]
            words = self._spellings(entity.mentions, "flat"), self._spellings(members, "flat|conj")
            named = any(gold.upos[mention.head] in ("NOUN", "PROPN") for mention in entity.mentions)
            for mention in (mention for mention in entity.mentions if gold.upos[mention.head] == "PRON"):
                self.words[self.offsets[mention.head][0]] = words
                feats = gold.feats[mention.head]
                self.pronouns += named and "Person=3" in feats and "PronType=Prs" in feats and "Reflex" not in feats

    def _spellings(self, mentions: list, relations: str) -> set[str]:
        gold = self.gold
        return {
            gold.form[node].lower()
            for mention in mentions
            for node in mention.words
            if node == mention.head
            or (
                gold.parent[node] == mention.head
                and re.match(relations, gold.deprel[node])
                and (gold.upos[node] == "PROPN" or gold.deprel[node] == "conj")
            )
        }

    def is_right(self, edit: Edit) -> bool:
        words = self.words.get(edit.start, (set(), set()))[len(edit.sources) > 1]
        return all(self._head(*source) in words for source in edit.sources)

    def _head(self, start: int, end: int) -> str:
        first = bisect_right(self.offsets, start, key=lambda span: span[1])
        nodes = range(first, max(first + 1, bisect_left(self.offsets, end, key=lambda span: span[0])))
        return self.gold.form[self.gold.head_of(nodes)].lower()


def resolved(corpus: Path, split: str, model: str) -> list[tuple[Key, Findings]]:
    golds = read_corpus([corpus / f"{split}.conllu"])
    keys = [Key(gold) for gold in golds if split != "train" or gold.name.split("_")[1] not in OPEN_GENRES]
    texts, names, resolver = [key.text for key in keys], [key.gold.name for key in keys], open_resolver(model, "en")
    documents = cached_parses(f"en_gum.{split}.typed", lambda: parse_texts(texts, names, resolver.language))
    found = [findings for batch in batches(documents) for findings in Findings.of(resolver.run(batch))]
    return list(zip(keys, found, strict=True))


def refit(cases: list[tuple[Key, Findings]]) -> None:
    from sklearn.linear_model import LogisticRegression

    rows = [
        (meaning.evidence, key.is_right(p.edit), (key, p.entity))
        for key, found in cases
        for p, meaning in Proposer(found.surface, found.choices)
    ]
    evidence, right, chains = zip(*rows, strict=True)
    # The pronouns of one long chain are right or wrong together, so they count for less each.
    sizes = Counter(chains)
    counts = [min(1, (20 / sizes[chain]) ** 0.5) for chain in chains]
    fitted = LogisticRegression(C=0.5, max_iter=1000).fit([list(own.values()) for own in evidence], right, counts)
    weights = zip([confidence.BIAS, *evidence[0]], [*fitted.intercept_, *fitted.coef_[0]], strict=True)
    table = tomli_w.dumps({name: round(float(weight), 3) for name, weight in weights})
    confidence.WEIGHTS.write_text(f"# Written by benchmarks/rewriting.py --refit, from {len(rows):,} cases.\n{table}")
    confidence.weights.cache_clear()


def measure(cases: list[tuple[Key, Findings]]) -> dict[float, tuple[float, float, float, int]]:
    """By threshold: the percentages right, covered and expected right, and the number of replacements."""
    curve = {}
    for threshold in sorted({*THRESHOLDS, MIN_CONFIDENCE}):
        judged = [
            (key.is_right(edit), edit.confidence)
            for key, found in cases
            for edit in found.rewrite(RewriteSettings(threshold)).edits
        ]
        if judged:
            right, expected = 100 * np.mean(judged, axis=0)
            curve[threshold] = right, right * len(judged) / sum(key.pronouns for key, _ in cases), expected, len(judged)
    return curve


def held_cases(path: Path, model: str) -> tuple[int, int]:
    """How many of a file's English rewrite cases hold, and how many there are."""
    cases = [case for case in read_cases(path) if "rewrite" in case and case["lang"] == "en"]
    results = ubiu_proj.load(model, lang="en").stream(case["text"] for case in cases)
    return sum(result.to("text") in case["rewrite"] for case, result in zip(cases, results, strict=True)), len(cases)


def plot(curves: dict[str, dict], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((6, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel="coverage, %", ylabel="right, %", title="en_gum dev, by least confidence")
    for name, curve in curves.items():
        shown = {threshold: point for threshold, point in curve.items() if point[3] >= 50}
        (line,) = axes.plot([point[1] for point in shown.values()], [point[0] for point in shown.values()], label=name)
        for threshold in shown.keys() & {0.0, 0.5, MIN_CONFIDENCE, 0.9}:
            place, is_default = shown[threshold][1::-1], threshold == MIN_CONFIDENCE
            axes.plot(*place, "o", color=line.get_color(), markersize=8 if is_default else 4)
            axes.annotate(f"{threshold:g}", place, (5, 5), textcoords="offset points")
    axes.grid(alpha=0.3)
    axes.margins(0.08)
    axes.legend(title="model", loc="lower left")
    figure.savefig(path, dpi=110)


def seconds(command: list[object], repeats: int) -> tuple[float, float]:
    """The least wall and processor seconds of the whole process."""
    times = []
    for _ in range(repeats):
        before = os.times()
        subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
        after = os.times()
        times.append((after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])))
    return min(wall for wall, _ in times), min(busy for _, busy in times)


def speed(corpus: Path, model: str, count: int) -> None:
    """Short texts are pairs of sentences from train. The peer loads the same spaCy model and pipes the same texts."""
    lines = [line for gold in read_corpus([corpus / "train.conllu"]) for line in running_text(gold)[0].splitlines()]
    texts = [" ".join(lines[n % len(lines) : n % len(lines) + 2]) for n in range(count)]
    # spaCy would import PyTorch, which UBIU spares it.
    peer = "import sys; sys.modules['torch'] = None; import json, spacy; nlp = spacy.load(sys.argv[1]); "
    peer += "[len(doc) for doc in nlp.pipe(json.loads(line)['text'] for line in open(sys.argv[2]))]"
    rows = []
    for label, own, repeats in (("one sentence", [SENTENCE], 5), (f"{count:,} short texts", texts, 1)):
        path = WORK / "texts.jsonl"
        path.write_text("".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(own)))
        ours = seconds([*UBIU, "resolve", path, "-m", model, "--lang", "en"], repeats)
        theirs = seconds([sys.executable, "-c", peer, load_language("en").spacy[0], path], repeats)
        rows.append([label, theirs[0], ours[0], *(f"{a / b:.2f}×" for a, b in zip(ours, theirs, strict=True))])
    show("Whole processes", ["", "spaCy, s", "UBIU, s", "ratio", "ratio of processor time"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, help="the folder that holds en_gum")
    parser.add_argument("-m", "--model", action="append", help="a model to measure; both tiers if none is given")
    parser.add_argument("--refit", action="store_true", help="fit the confidence to these models")
    parser.add_argument("--plot", type=Path, default=HERE.parent / "docs" / "rewriting.png")
    parser.add_argument("--speed", type=int, nargs="?", const=10_000, metavar="TEXTS", help="only take the timings")
    options = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    WORK.mkdir(exist_ok=True)
    corpus, models = options.corpora / "en_gum", options.model or ["en", "accurate"]
    if options.speed:
        return speed(corpus, models[0], options.speed)
    split = "train" if options.refit else "dev"
    cases = {Path(model).stem: resolved(corpus, split, model) for model in models}
    if options.refit:
        refit([case for own in cases.values() for case in own])
    curves = {name: measure(own) for name, own in cases.items()}
    shown = THRESHOLDS[10:] if options.refit else (0.0, 0.5, MIN_CONFIDENCE, 0.9)
    rows = [[name, f"≥ {t:g}", *curve[t]] for name, curve in curves.items() for t in shown if t in curve]
    header = ["model", "confidence", "right, %", "coverage, %", "mean confidence, %", "replacements"]
    show(f"en_gum {split}", header, rows)
    if not options.refit:
        plot(curves, options.plot)
        files = [HERE / "cases/rewrites.jsonl", *options.corpora.parent.glob("cases/everyday.jsonl")]
        rows = [[model, path.name, *held_cases(path, model)] for model in models for path in files]
        show("Short texts", ["model", "file", "hold", "cases"], rows)


if __name__ == "__main__":
    main()
