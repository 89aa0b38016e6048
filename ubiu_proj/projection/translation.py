"""Translators into and out of English, and the cache that lets an interrupted run resume."""

import shlex
import shutil
import sqlite3
import subprocess
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.extras import require_extra
from ubiu_proj.base.files import cache_folder
from ubiu_proj.base.parallel import Workers
from ubiu_proj.base.progress import progress
from ubiu_proj.language.module import Language


class Translator(Protocol):
    @property
    def batch(self) -> int:
        """How many sentences to translate between two saves of the cache."""

    def translate(self, sentences: list[str]) -> list[str]: ...


def _run(command: Sequence[str], text: str) -> str:
    try:
        done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", errors="replace", check=False)
    except OSError as error:
        raise UbiuError(f"cannot run the translator '{command[0]}': {error.strerror}") from None
    if done.returncode:
        raise UbiuError(f"'{shlex.join(command)}' failed with status {done.returncode}: {done.stderr.strip()[-500:]}")
    return done.stdout


@dataclass(frozen=True)
class Apertium:
    mode: str
    batch = 2000

    def translate(self, sentences: list[str]) -> list[str]:
        # Words move across a single line end, but not across a blank line. U+FFFF silently ends all output.
        text = "\n\n".join(sentence.replace("\uffff", "") or "." for sentence in sentences)
        return _run(["apertium", "-u", self.mode], text + "\n").removesuffix("\n").split("\n\n")


@dataclass(frozen=True)
class Command:
    """Any program that reads a sentence a line and writes a sentence a line. No shell is involved."""

    arguments: tuple[str, ...]
    batch = 500

    def translate(self, sentences: list[str]) -> list[str]:
        return _run(self.arguments, "\n".join(sentences) + "\n").removesuffix("\n").split("\n")


@cache
def _neural_model(name: str) -> tuple[Any, Any]:
    require_extra("neural", ("torch", "transformers"), f"The translation model {name}")
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    try:
        return AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise UbiuError(f"cannot load the translation model {name}: {cause} Choose another with --translator") from None


@dataclass(frozen=True)
class HuggingFace:
    name: str
    #: The name and the code of each language.
    source: tuple[str, str]
    target: tuple[str, str]
    batch = 16

    def translate(self, sentences: list[str]) -> list[str]:
        tokenizer, model = _neural_model(self.name)
        settings = {}
        if model.config.model_type in ("t5", "mt5"):
            sentences = [f"translate {self.source[0]} to {self.target[0]}: {sentence}" for sentence in sentences]
        elif hasattr(tokenizer, "get_lang_id"):  # M2M-100 is told both languages
            tokenizer.src_lang, settings["forced_bos_token_id"] = self.source[1], tokenizer.get_lang_id(self.target[1])
        inputs = tokenizer(sentences, return_tensors="pt", padding=True, truncation=True)
        longest = min(500, 2 * inputs["input_ids"].shape[1] + 10)
        outputs = model.generate(**inputs, max_new_tokens=longest, do_sample=False, **settings)
        return list(tokenizer.batch_decode(outputs, skip_special_tokens=True))


def choose_translator(name: str | None, language: Language, from_english: bool = False) -> Translator:
    """By default Apertium where it has a pair for the language, and else Opus-MT."""
    kind, _, detail = (name or ("apertium" if language.apertium else "hf")).partition(":")
    direction = slice(None, None, -1 if from_english else 1)
    if kind == "apertium":
        mode = detail or "-".join(language.apertium.split("-")[direction])
        if not mode:
            raise UsageError(f"no Apertium pair is known for '{language.code}'; name its mode, as in apertium:spa-eng")
        if not shutil.which("apertium") or mode not in _run(["apertium", "-l"], "").split():
            package = f"apertium-eng-{mode.split('-')[direction][0]}"
            raise UbiuError(
                f"Apertium's {mode} is not installed. On Debian, run:\n  apt-get install apertium {package}"
            )
        return Apertium(mode)
    if kind == "hf":
        source, target = [(language.name, language.code), ("English", "en")][direction]
        return HuggingFace(detail or f"Helsinki-NLP/opus-mt-{source[1]}-{target[1]}", source, target)
    try:
        if kind == "command" and detail.strip():
            words = shlex.shlex(detail, posix=True)
            words.whitespace_split, words.commenters, words.escape = True, "", ""  # a backslash parts Windows' folders
            return Command(tuple(words))
    except ValueError as error:
        raise UsageError(f"cannot read the translator's command: {error}") from None
    raise UsageError(f"unknown translator '{name}'; give apertium[:MODE], hf[:NAME or FOLDER] or command:COMMAND")


def _translate_batch(translator: Translator, sentences: list[str]) -> list[str]:
    lines = translator.translate(sentences)
    if len(lines) != len(sentences):
        raise UbiuError(
            f"the translator gave {len(lines)} lines for the {len(sentences)} sentences from '{sentences[0][:60]}' "
            f"to '{sentences[-1][:60]}'; it must give one line for each"
        )
    return [" ".join(line.split()) for line in lines]


def translate(translator: Translator, sentences: Sequence[str], workers: Workers) -> list[str]:
    path = cache_folder("translations") / "cache.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as store:
            store.execute(
                "CREATE TABLE IF NOT EXISTS known (translator, source, english, PRIMARY KEY (translator, source))"
            )
            query, key = "SELECT english FROM known WHERE translator = ? AND source = ?", repr(translator)
            known = {s: row[0] for s in dict.fromkeys(sentences) if (row := store.execute(query, (key, s)).fetchone())}
            missing = [sentence for sentence in dict.fromkeys(sentences) if sentence and sentence not in known]
            batches = [missing[start : start + translator.batch] for start in range(0, len(missing), translator.batch)]
            results = progress(workers.map(_translate_batch, translator, batches), "translating", len(batches), "batch")
            for lines, batch in zip(results, batches, strict=True):
                known.update(zip(batch, lines, strict=True))
                with store:
                    store.executemany(
                        "INSERT OR REPLACE INTO known VALUES (?, ?, ?)", ((key, s, known[s]) for s in batch)
                    )
    except sqlite3.Error as error:
        raise UbiuError(f"{path}: the translation cache cannot be used ({error}); delete it") from None
    return [known.get(sentence, "") for sentence in sentences]
