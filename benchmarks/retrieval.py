"""Whether rewriting helps search: BM25 over the sentences of XQuAD, in each of its languages.

    python benchmarks/retrieval.py TEXTS/xquad [LANGUAGE...]

Each paragraph is resolved alone and rewritten with its sentences as chunks. A question counts when the sentence that
holds its answer ranks first, alone, among all the sentences of its language.
A word that a question repeats counts once.
"""

import argparse
import gzip
import json
from bisect import bisect_right
from itertools import pairwise
from pathlib import Path

import numpy as np
import regex
from common import show
from resolved import findings_of
from sklearn.feature_extraction.text import CountVectorizer

from ubiu_proj.rewriting.settings import RewriteSettings

K1, B, STEM = 1.2, 0.75, 6
#: The split must not depend on the model. An initial, or an abbreviation such as "St.", ends no sentence.
SENTENCE_END = regex.compile(r'(?<=[\p{Ll}\p{Lo}\p{M}\d)\]"]{2}[.!?؟।])\s+(?=[\p{Lu}\p{Lo}])|(?<=[。！？])')
#: Thai has no full stop, and a space after a long run of letters ends a sentence or a clause.
THAI_END = regex.compile(r"(?<=\p{Thai}{40})\s+(?=\p{Thai})")
UNSPACED = r"[\p{Han}\p{Thai}]"


def terms(text):
    """Words cut to a stem. A script without spaces gives its pairs of characters."""
    pairs = regex.findall(f"{UNSPACED}{{2}}", text, overlapped=True)
    return pairs + [word[:STEM] for word in regex.findall(r"\w+", regex.sub(UNSPACED, " ", text.lower()))]


def sentences(text, lang):
    starts = [found.end() for found in (THAI_END if lang == "th" else SENTENCE_END).finditer(text)]
    return [(start, end) for start, end in pairwise([0, *starts, len(text)]) if start < end]


def found_first(chunks, questions, answers):
    """For each question, whether BM25 puts its answer's chunk above all others."""
    counter = CountVectorizer(analyzer=terms)
    counts = counter.fit_transform(chunks).toarray()
    lengths, holding = counts.sum(1, keepdims=True), (counts > 0).sum(0)
    rarity = np.log(1 + (len(chunks) - holding + 0.5) / (holding + 0.5))
    weights = rarity * counts * (K1 + 1) / (counts + K1 * (1 - B + B * lengths / lengths.mean()))
    scores = counter.transform(questions).sign() @ weights.T
    return (scores >= scores[np.arange(len(answers)), answers, None]).sum(1) == 1


def measure(path, lang, model, settings):
    with gzip.open(path) as stream:
        paragraphs = [paragraph for article in json.load(stream)["data"] for paragraph in article["paragraphs"]]
    texts = [paragraph["context"] for paragraph in paragraphs]
    ranges = [sentences(text, lang) for text in texts]
    plain, questions, answers = [], [], []
    for paragraph, text, extents in zip(paragraphs, texts, ranges, strict=True):
        for question in paragraph["qas"]:
            place = bisect_right(extents, question["answers"][0]["answer_start"], key=lambda extent: extent[0])
            questions.append(question["question"])
            answers.append(len(plain) + place - 1)
        plain += [text[start:end] for start, end in extents]
    found = findings_of(f"xquad.{lang}", texts, model, lang)
    rewrites = [
        [
            chunk.text
            for findings, extents in zip(found, ranges, strict=True)
            for chunk in findings.rewrite(RewriteSettings(chunk=extents, **setting)).chunks
        ]
        for setting in settings
    ]
    return len(plain), [found_first(chunks, questions, answers) for chunks in (plain, *rewrites)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("xquad", type=Path, help="the folder that holds xquad.en.json.gz and the others")
    parser.add_argument("languages", nargs="*")
    parser.add_argument("-m", "--model", default="accurate")
    options = parser.parse_args()
    paths = {path.name.split(".")[1]: path for path in sorted(options.xquad.glob("xquad.*.json.gz"))}
    rows = []
    for lang in options.languages or paths:
        count, hits = measure(paths[lang], lang, options.model, [{"pronouns_only": True}, {}])
        plain, _, rewritten = hits
        changes = int((rewritten & ~plain).sum()), int((plain & ~rewritten).sum())
        rows.append([lang, count, *(100 * hit.mean() for hit in hits), *changes])
    header = ["language", "sentences", "plain", "--pronouns-only", "rewritten", "questions won", "lost"]
    show("XQuAD: the answer's sentence is first, %", header, rows)


if __name__ == "__main__":
    main()
