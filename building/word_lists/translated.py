"""Noun classes carried from English into another language."""

import gzip
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import spacy
from sklearn.linear_model import LogisticRegression

from .wordnet import BEINGS, WordNet, classify

#: Each language's analyser. The Spanish one is from another pair, as Debian records spa-cat's as GPL-2.0-only.
_ANALYSERS = {"es": "spa-arg", "ca": "cat-eng", "fr": "fra-cat", "it": "ita-cat"}
_APERTIUM = {
    "es": ["spa-cat", "cat-eng"], "ca": ["cat-eng"], "fr": ["fra-cat", "cat-eng"], "it": ["ita-cat", "cat-eng"],
}  # fmt: skip
_FREEDICT = {"de": "deu-eng", "nl": "nld-eng"}
_MOST_NOUNS = 9000
_ENDS_LIKE_A_CLITIC = re.compile(r"(l[oaie]s?|[mtscvn][ei]|nos)$")
_LIKE_A_HOST = re.compile(r".*([aáeéiíou]r|ndo)(glie|gli|[mtscvn][ei]|n?os|l[oaie]s?){1,2}")


@dataclass
class _Noun:
    english: list[str] = field(default_factory=list)
    #: The masculine form, if this is a feminine one.
    masculine: str = ""


def _lt_proc(folder: Path, transducer: str, lines: list[str], *options: str) -> list[str]:
    command = ["lt-proc", *options, next(folder.rglob(transducer))]
    return subprocess.run(command, input="\n".join(lines), capture_output=True, text=True).stdout.split("\n")


def _guessed_readings(folder: Path, words: list[str]) -> dict[str, list[str]]:
    """The readings of Spanish words that the bilingual dictionary has, as they are or else as feminine forms."""
    as_it_is = {word: [f"{word}<n><{gender}><sg>" for gender in ("m", "f", "mf")] for word in words}
    feminine = {word: [f"{word[:-1]}{end}<n><f><sg>" for end in ("o", "")] for word in words if word.endswith("a")}
    found = {}
    for guesses in (feminine, as_it_is):
        lines = [" ".join(f"^{reading}$" for reading in readings) for readings in guesses.values()]
        for word, line in zip(guesses, _lt_proc(folder, "spa-cat.autobil.bin", lines, "-b"), strict=False):
            if known := re.findall(r"\^([^/]+)/[^@]", line):
                found[word] = known
    return found


def _apertium(folder: Path, code: str, words: list[str]) -> dict[str, _Noun]:
    singular = re.compile(r"/([^/<$]+<n>(?:<\w+>)*<s[gp]>)")
    # The full stop keeps neighbouring words from being read as one expression.
    analyses = _lt_proc(folder, f"{_ANALYSERS[code]}.automorf.bin", [f"{word} ." for word in words])
    readings = {word: found for word, line in zip(words, analyses, strict=False) if (found := singular.findall(line))}
    if code == "es":  # its analyser knows half as many nouns as its bilingual dictionary
        unknown = (word for word, line in zip(words, analyses, strict=False) if "*" in line)
        readings |= _guessed_readings(folder, list(unknown))
    nouns = {word: _Noun() for word in readings}
    for word, parses in readings.items():
        if all("<f>" in reading and not reading.startswith(f"{word}<") for reading in parses):
            nouns[word].masculine = parses[0].partition("<")[0]
    for pair in _APERTIUM[code]:
        lines = [" ".join(f"^{reading}$" for reading in parses) for parses in readings.values()]
        lines = _lt_proc(folder, f"{pair}.autobil.bin", lines, "-b")
        found = (re.findall(r"/([^/<$@]+<n>(?:<\w+>)*)", line.replace("<GD>", "<m>")) for line in lines)
        readings = dict(zip(readings, found, strict=False))
    for word, parses in readings.items():
        nouns[word].english = [reading.partition("<")[0] for reading in parses]
    return nouns


def _clitic_lists(folder: Path, pair: str, words: list[str]) -> dict[str, set[str]]:
    """Imperatives with a pronoun attached, and words that only end like an infinitive or a gerund with one."""
    words = [word for word in words if _ENDS_LIKE_A_CLITIC.search(word)]
    lists = defaultdict(set)
    for word, line in zip(words, _lt_proc(folder, f"{pair}.automorf.bin", [f"{w} ." for w in words]), strict=False):
        readings = line.partition("$")[0].split("/")[1:]
        if readings and all("<enc>" in reading for reading in readings):
            if not _LIKE_A_HOST.fullmatch(word):
                lists["imperative"].add(word)
        elif _LIKE_A_HOST.fullmatch(word) and "*" not in line and "<enc>" not in line:
            lists["no_host"].add(word)
    return lists


def _freedict(folder: Path, pair: str) -> dict[str, _Noun]:
    text = gzip.decompress(next(folder.rglob(f"freedict-{pair}.dict.dz")).read_bytes()).decode().replace("ĳ", "ij")
    nouns: dict[str, _Noun] = defaultdict(_Noun)
    for word, tags, meanings in re.findall(r"^(\w+) /[^/\n]+/(.*)\n(.*)", text, re.MULTILINE):
        if "n, sg" in tags or pair == "nld-eng":
            english = re.sub(r"\[.*?\]|<.*?>|\(.*?\)|\d\.|\b(?:fe)?male ", "", meanings).split(",")
            nouns[word.lower()].english += map(str.strip, english)
    for word, noun in nouns.items():
        if pair == "deu-eng" and word.endswith("in"):
            stem = word[:-2]
            stems = (stem, f"{stem}e", stem.translate(str.maketrans("äöü", "aou")))
            noun.masculine = next((stem for stem in stems if stem in nouns), "")
    return nouns


def noun_lists(code: str, folder: Path, wordnet: WordNet) -> dict[str, set[str]]:
    """A translation may have senses that its source lacks, so a classifier over word vectors has an equal say."""
    vocab = spacy.load(f"{code}_core_news_md", enable=["ner"]).vocab
    # The vectors' words come commonest first.
    spellings = (vocab.strings[key] for key in vocab.vectors.key2row)
    spelled = {
        word.lower(): word for word in spellings if word.isalpha() and len(word) > 2 and _is_noun_like(word, code)
    }
    nouns = _freedict(folder, _FREEDICT[code]) if code in _FREEDICT else _apertium(folder, code, [*spelled])
    translated = {}
    for word in filter(nouns.__contains__, spelled):
        shares = [wordnet.shares(english.lower().replace(" ", "_")) for english in nouns[word].english]
        if known := [share for share in shares if share is not None]:
            translated[word] = np.mean(known, axis=0)
    prior = np.array(list(translated.values()))
    vectors = np.array([vocab.get_vector(spelled[word]) for word in translated])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    clear = prior.max(axis=1) > 0.8
    guess = (
        LogisticRegression(C=5, max_iter=300).fit(vectors[clear], prior[clear].argmax(axis=1)).predict_proba(vectors)
    )
    combined = (prior + 0.03) * guess
    lists = defaultdict(set)
    for rank, (word, shares) in enumerate(zip(translated, combined / combined.sum(axis=1)[:, None], strict=True)):
        classes = [name for name in classify(shares) if name in BEINGS]
        if rank < _MOST_NOUNS or (classes == ["person"] and rank < 3 * _MOST_NOUNS):
            for name in classes:
                lists[name].add(word)
    for word in lists["person"]:
        if nouns[word].masculine in lists["person"]:
            lists["female"].add(word)
            lists["male"].add(nouns[word].masculine)
    lists["person"] -= lists["female"]
    return lists | (_clitic_lists(folder, _ANALYSERS[code], [*spelled]) if code in ("es", "it") else {})


def _is_noun_like(word: str, code: str) -> bool:
    return word.istitle() if code == "de" else word.islower()
