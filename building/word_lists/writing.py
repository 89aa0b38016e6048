"""Build lang_modules/lists/ from the packages that NOTICE credits. It needs Debian, lt-proc and spaCy's md models."""

import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from building.caching import ROOT, WORK
from building.sources import PINNED, Sources
from building.word_lists.names import first_names
from building.word_lists.wordnet import BEINGS, WordNet, classify

LISTS = ROOT / "lang_modules/lists"
TRANSLATED = ("de", "es", "ca", "it", "fr", "nl")


def download(package: Path) -> None:
    """Its file's name tells its name and version."""
    if package.suffix == ".deb":
        command = ["apt-get", "download", "=".join(unquote(package.name).split("_")[:2])]
    else:
        requirement = "==".join(package.name.removesuffix(".tar.gz").split("-")[:2])
        command = [sys.executable, "-m", "pip", "download", "--no-deps", requirement]
    package.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(command, cwd=package.parent, check=True)


def unpack_packages(folder: Path) -> None:
    for name in filter(lambda name: name.startswith("packages/"), PINNED):
        if not (WORK / name).exists():
            download(WORK / name)
        package = Sources(WORK).file(name)
        if package.suffix == ".deb":
            subprocess.run(["dpkg", "-x", package, folder], check=True)
        else:
            shutil.unpack_archive(package, folder, "zip" if package.suffix == ".whl" else None)


def english_lists(wordnet: WordNet, spellings: set[str]) -> dict[str, set[str]]:
    lists = defaultdict(set)
    for word in wordnet.senses:
        if len(word) < 3 or (shares := wordnet.shares(word)) is None:
            continue
        own = classify(shares)
        if word in spellings or (own[:1] == ["person"] and word.title() in spellings):
            for name in own:
                lists[name].add(word)
    lists["female"] = set(filter(wordnet.is_woman, lists["person"]))
    return lists


def place_names(wordnet: WordNet, spellings: set[str]) -> set[str]:
    """Names whose first sense is a place."""
    senses = {word: wordnet.weighted_senses(word, named=True) for word in wordnet.senses if word.title() in spellings}
    return {word for word, own in senses.items() if own and wordnet.being(own[0][0]) == "place"}


def write(name: str, lists: dict[str, set[str]]) -> None:
    order = sorted(lists, key=lambda own: (BEINGS.index(own) if own in BEINGS else len(BEINGS), own))
    parts = [
        f"[{own}]\n{textwrap.fill(' '.join(sorted(lists[own])), 120, break_on_hyphens=False)}\n"
        for own in order
        if lists[own]
    ]
    header = "# Built by building/word_lists/; NOTICE credits the sources. Add words in the modules.\n"
    (LISTS / f"{name}.txt").write_text("\n".join([header, *parts]), "utf-8")


def write_lists() -> None:
    from building.word_lists.translated import noun_lists  # spaCy is slow to import

    with tempfile.TemporaryDirectory() as temporary:
        unpack_packages(folder := Path(temporary))
        sys.path.insert(0, temporary)
        wordnet = WordNet(folder / "usr/share/wordnet")
        spellings = set((folder / "usr/share/dict/american-english").read_text("utf-8").split())
        names = first_names(folder)
        write("names", names["names"] | {"place": place_names(wordnet, spellings)})
        for code in ("en", "hu", *TRANSLATED):
            nouns = noun_lists(code, folder, wordnet) if code in TRANSLATED else {}
            write(code, names[code] | (english_lists(wordnet, spellings) if code == "en" else nouns))
