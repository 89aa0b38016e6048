"""How right and how complete `--to text` is, on annotated corpora that are typed out as plain text.

    python benchmarks/rewriting.py CORPORA [-m MODEL]    the tables, and docs/rewriting.png

A pronoun's edit is right when its source's head is spelled like the head or name of a mention in the pronoun's true
entity. For a longer phrase, that mention must hold the whole name. Coverage is right edits over the pronouns whose
entity has a noun or name, or over the definite descriptions whose entity has a name.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
from common import HERE, WORK, show
from resolved import findings_of
from rewriting_key import Key, typed

from ubiu_proj.formats import read_corpus
from ubiu_proj.rewriting.meanings import Kind
from ubiu_proj.rewriting.settings import A_SENTENCE_EACH, MIN_CONFIDENCE, RewriteSettings

THRESHOLDS = [step / 10 for step in range(10)]
FEWEST_PLOTTED = 40
#: Each row's corpus, the edits that it counts, the settings that make them, and the key's mentions to be covered.
ROWS = {
    "English pronouns": ("en_gum", Kind.PRONOUN, {"pronouns_only": True}, Key.pronouns),
    "Spanish pronouns": ("es_ancora", Kind.PRONOUN, {"pronouns_only": True}, None),
    "Dutch pronouns": ("nl_openboek", Kind.PRONOUN, {"pronouns_only": True}, None),
    "English descriptions": ("en_gum", Kind.DESCRIPTION, {"chunk": A_SENTENCE_EACH}, Key.descriptions),
    "English pointers": ("en_gum", Kind.POINTER, {"chunk": A_SENTENCE_EACH}, None),
    "English short names": ("en_gum", Kind.SHORT_NAME, {"chunk": A_SENTENCE_EACH}, None),
}


def cases_of(name, golds, model, held_out=False):
    """Each document's key and findings."""
    texts, offsets = zip(*map(typed, golds), strict=True)
    found = findings_of(name, texts, model, name[:2], [gold.name for gold in golds] if held_out else None)
    return list(zip(map(Key, golds, offsets), found, strict=True))


def measure(cases, kind, settings, to_cover, threshold):
    """The percentages right, expected right and covered, and the number of edits."""
    right, confidences, covered, wanted = [], [], 0, 0
    for key, found in cases:
        made = set(found.rewrite(RewriteSettings(threshold, **settings)).edits)
        proposals = {p.edit: p for p in found.proposals if p.kind is kind and p.edit in made}.values()
        verdicts = [(p, verdict) for p in proposals if (verdict := key.is_right(found, p)) is not None]
        right += [verdict for _, verdict in verdicts]
        confidences += [proposal.edit.confidence for proposal, _ in verdicts]
        targets = set(to_cover(key)) if to_cover else set()
        covered += len(targets & {key.node(found, proposal) for proposal, verdict in verdicts if verdict})
        wanted += len(targets)
    if not right:
        return None, None, None, 0
    return 100 * np.mean(right), 100 * np.mean(confidences), 100 * covered / wanted if wanted else None, len(right)


def plot(curves, path):
    from matplotlib.figure import Figure

    figure = Figure((6, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel="coverage, %", ylabel="right, %", title="en_gum dev, by least confidence")
    for name, curve in curves.items():
        points = {least: (covered, right) for least, (right, _, covered, edits) in curve if edits >= FEWEST_PLOTTED}
        if not points:
            continue
        (line,) = axes.plot(*zip(*points.values(), strict=True), label=name)
        for least in points.keys() & {0.5, MIN_CONFIDENCE, 0.9}:
            axes.plot(*points[least], "o", color=line.get_color(), markersize=8 if least == MIN_CONFIDENCE else 4)
            axes.annotate(f"{least:g}", points[least], (5, 5), textcoords="offset points")
    axes.grid(alpha=0.3)
    axes.margins(0.08)
    axes.legend(loc="lower left")
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, help="the folder that holds en_gum and the other corpus folders")
    parser.add_argument("-m", "--model", action="append", help="a model to measure; both tiers if none is given")
    parser.add_argument("--plot", type=Path, default=HERE.parent / "docs" / "rewriting.png")
    options = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    WORK.mkdir(exist_ok=True)
    names = dict.fromkeys(corpus for corpus, *_ in ROWS.values())
    golds = {name: read_corpus([options.corpora / name / "dev.conllu"]) for name in names}
    curves = {}
    for model in options.model or ["accurate", "fast"]:
        cases, rows = {name: cases_of(f"{name}.dev", golds[name], model) for name in names}, []
        for title, (corpus, *counted) in ROWS.items():
            rows += [[title, f"≥ {t}", *measure(cases[corpus], *counted, t)] for t in (MIN_CONFIDENCE, 0.8, 0.9)]
            if counted[-1]:
                curves[f"{title}, {model}"] = [(t, measure(cases[corpus], *counted, t)) for t in THRESHOLDS]
        show(f"{model}, on dev", ["", "confidence", "right, %", "mean confidence, %", "coverage, %", "edits"], rows)
    plot(curves, options.plot)


if __name__ == "__main__":
    main()
