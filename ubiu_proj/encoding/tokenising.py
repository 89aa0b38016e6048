"""An encoder's tokeniser. Building one for a quarter of a million subwords takes as long as reading five pages.

So the first texts get a tokeniser of just the subwords that they hold, which cuts them in the same way.
"""

import json
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

#: The time to build the whole tokeniser, and the least for a small one. The unit is a letter of a distinct word.
_WHOLE_COST, _LEAST_COST = 150_000, 2000
#: A text's subwords: their ids, their characters and their spelling.
Cut = tuple[list[int], list[tuple[int, int]], list[str]]


def write_tokeniser(source: Path, folder: Path) -> None:
    """For a SentencePiece vocabulary, also its sorted subwords, and the tokeniser's other parts without them."""
    whole = Tokenizer.from_file(str(source))
    whole.no_truncation()
    whole.no_padding()
    whole.save(str(folder / "tokenizer.json"), pretty=False)
    marks = {"ends": whole.encode("").ids, "names": {t.content: n for n, t in whole.get_added_tokens_decoder().items()}}
    (folder / "marks.json").write_text(json.dumps(marks))
    parts = json.loads(whole.to_str())
    if parts["model"]["type"] == "Unigram" and not parts["model"].get("byte_fallback"):
        pieces, scores = zip(*parts["model"]["vocab"], strict=True)
        spelled = np.array([piece.encode() for piece in pieces])
        order = np.argsort(spelled, kind="stable")
        for name, column in (("pieces", spelled[order]), ("ids", order), ("scores", np.array(scores)[order])):
            np.save(folder / name, column)
        # An unknown letter's score follows from the lowest one, so that subword is always there.
        always = [*range(max(parts["model"]["unk_id"], *marks["ends"]) + 1), int(np.argmin(scores))]
        parts["model"]["vocab"] = [(pieces[number], scores[number]) for number in always]
        parts |= {"added_tokens": [], "post_processor": None}
        frame = {"parts": parts, "ids": always, "longest": max(map(len, pieces))}
        (folder / "frame.json").write_text(json.dumps(frame))


class Tokeniser:
    #: A server sets this, since it would need the whole one soon enough, and a client would then wait for it.
    starts_whole = False

    def __init__(self, folder: Path) -> None:
        marks = json.loads((folder / "marks.json").read_bytes())
        self.opening, self.closing = marks["ends"]
        #: The ids of the special subwords, such as the mask.
        self.special: dict[str, int] = marks["names"]
        self._folder, self._lock = folder, threading.Lock()
        self._left = _WHOLE_COST if (folder / "frame.json").exists() and not self.starts_whole else 0
        self._whole: Any = None

    def cut(self, texts: list[str]) -> Iterator[Cut]:
        with self._lock:
            if not self._whole:
                self._left -= _LEAST_COST + sum(map(len, {word for text in texts for word in text.split()}))
                if self._left < 0 or any(name in text for name in self.special for text in texts):
                    self._whole = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
            tokenizer, ids = (self._whole, None) if self._whole else self._just_for(texts)
        encodings = (tokenizer.encode(text, add_special_tokens=False) for text in texts)
        return (([ids[n] for n in e.ids] if ids else e.ids, e.offsets, e.tokens) for e in encodings)

    def _just_for(self, texts: list[str]) -> tuple[Any, list[int]]:
        """A tokeniser, and the true id of each of its subwords."""
        frame = json.loads((self._folder / "frame.json").read_bytes())
        bare = Tokenizer.from_str(json.dumps(frame["parts"]))
        normal = (bare.normalizer.normalize_str(text) if bare.normalizer else text for text in texts)
        words = {word for text in normal for word, _ in bare.pre_tokenizer.pre_tokenize_str(text)}
        endings = {word[start : start + frame["longest"]] for word in words for start in range(len(word))}
        spans = {ending[:size] for ending in endings for size in range(1, len(ending) + 1)}
        wanted = np.sort(np.array(list(map(str.encode, spans)), bytes))
        pieces, ids, scores = (np.load(self._folder / f"{name}.npy", "r") for name in ("pieces", "ids", "scores"))
        places = np.searchsorted(pieces, wanted.astype(pieces.dtype)).clip(max=len(pieces) - 1)
        places = np.unique(places[(pieces[places] == wanted) & ~np.isin(ids[places], frame["ids"])])
        frame["parts"]["model"]["vocab"] += zip(map(bytes.decode, pieces[places]), scores[places].tolist(), strict=True)
        return Tokenizer.from_str(json.dumps(frame["parts"])), frame["ids"] + ids[places].tolist()
