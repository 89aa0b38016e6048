"""What the benchmarks share: their arguments, the corpora, cached models and timed processes."""

import argparse
import logging
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

from ubiu_proj.base.files import atomic_output
from ubiu_proj.configuration.loading import load_config
from ubiu_proj.evaluation.scorer import score
from ubiu_proj.formats import read_corpus
from ubiu_proj.language.module import Language, load_language
from ubiu_proj.parsing.spacy_parser import SpacyParser
from ubiu_proj.resolve.loading import load_resolver
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.model import Model
from ubiu_proj.store.model_file import load_model, save_model
from ubiu_proj.text.document import Document
from ubiu_proj.training.fitting import train

CORPORA = ("en_gum", "es_ancora", "de_pcc", "de_gerdracor", "nl_openboek", "fr_litbank", "hu_korkor")
TIERS = ("default", "accurate")
HERE = Path(__file__).parent
#: Models and parses are kept here between runs. Delete it after a change to the code.
WORK = Path(os.environ.get("UBIU_WORK") or HERE / "work")
UBIU = [sys.executable, "-m", "ubiu_proj"]


def arguments(
    description: str | None, parts: tuple[str, ...] = (), xrenner: bool = False, scale: bool = False
) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="the folder that holds en_gum and the other corpus folders")
    parser.add_argument("parts", nargs="*", default=parts, help=f"run only some of: {', '.join(parts)}")
    if xrenner:
        parser.add_argument("--xrenner", metavar="PYTHON", help="a Python that has xrenner; see docs/results.md")
    if scale:
        parser.add_argument("--scale", type=float, default=1, help="make the long inputs so many times as long")
    logging.basicConfig(level=logging.ERROR)
    WORK.mkdir(exist_ok=True)
    return parser.parse_args()


def cached_parses(name: str, parse: Callable[[], Iterable[Document]]) -> list[Document]:
    path = WORK / f"{name}.parsed.pickle"
    if not path.exists():
        documents = list(parse())
        with atomic_output(path) as stream:
            pickle.dump(documents, stream)
    return pickle.loads(path.read_bytes())


def kept_model(name: str, make: Callable[[], Model]) -> Model:
    if not (path := WORK / f"{name}.ubiu").exists():
        save_model(make(), path)
    return load_model(path)


def open_resolver(model: Model | str | None, lang: str) -> Resolver:
    return load_resolver(model, lang, force=True)


@dataclass
class Corpus:
    folder: Path

    @property
    def language(self) -> Language:
        return load_language(self.folder.name[:2])

    def path(self, split: str) -> Path:
        return next(self.folder.glob(f"{split}.*"))

    def read(self, split: str) -> list[Document]:
        return read_corpus([self.path(split)])

    def reparsed(self, name: str, documents: list[Document]) -> list[Document]:
        return cached_parses(f"{self.folder.name}.{name}", lambda: SpacyParser(self.language).words(documents))

    def parsed(self, split: str) -> list[Document]:
        """With spaCy's parse in place of the given one."""
        return self.reparsed(split, self.read(split))

    def model(self, config: str) -> Model:
        corpora = [(self.read("train"), self.language)]
        return kept_model(f"{self.folder.name}.{config}", lambda: train(corpora, load_config(config)))


def resolved(
    model: Model, language: Language, documents: list[Document], gold_mentions: bool = False
) -> list[Document]:
    return list(Resolver(model, language, force=True).resolve(documents, gold_mentions))


def conll(model: Model, language: Language, key: list[Document], inputs: list[Document] | None = None) -> float:
    return score(key, resolved(model, language, inputs or key))["conll"]


def first_words(documents: list[Document], words: int) -> list[Document]:
    """Evenly spread documents with about so many words in all."""
    share = words / sum(map(len, documents))
    return [d for n, d in enumerate(documents) if share >= 1 or int((n + 1) * share) > int(n * share)]


def show(title: str, header: list[str], rows: list[list[object]]) -> None:
    print(f"\n{title}\n\n{tabulate(rows, header, 'github', floatfmt='.1f', intfmt=',', missingval='')}", flush=True)


def one_core() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def timed(command: list[object], cores: int = 1) -> tuple[float, float]:
    """The whole process's seconds and peak megabytes. On one core it is processor time, which other load sways less."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(
        list(map(str, command)), stdout=quiet, stderr=quiet, preexec_fn=one_core if cores == 1 else None
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    seconds = usage.ru_utime + usage.ru_stime if cores == 1 else time.perf_counter() - start
    return seconds, usage.ru_maxrss / 1024
