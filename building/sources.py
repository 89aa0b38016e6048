"""The files that everything is built from. Each must have the digest that sources.sha256 gives for it."""

from dataclasses import dataclass, field
from pathlib import Path

from building.caching import file_digest
from ubiu_proj.formats import read_corpus

_LIST = Path(__file__).with_name("sources.sha256")
PINNED = {name: digest for digest, name in map(str.split, _LIST.read_text("utf-8").splitlines())}


@dataclass
class Sources:
    folder: Path
    #: The names of the files that were asked for.
    used: set[str] = field(default_factory=set)

    def file(self, name):
        path = self.folder / name
        if not path.is_file():
            raise SystemExit(f"{path} is missing; docs/models.md says what the folder must hold")
        if file_digest(path) != PINNED.get(name):
            raise SystemExit(f"{path} is not the pinned file; to build from it, put its SHA-256 in {_LIST}")
        self.used.add(name)
        return path

    def corpus(self, name, split="train"):
        ending = "jsonl" if name == "en_litbank" else "conllu"
        return read_corpus([self.file(f"corpora/{name}/{split}.{ending}")])
