"""A vector for each node, from a pretrained encoder that reads the text in overlapping windows."""

import hashlib
import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, rank_in_run, run_starts
from ubiu_proj.base.files import atomic_output, cache_folder
from ubiu_proj.base.progress import progress
from ubiu_proj.base.threads import thread_count
from ubiu_proj.scorers.neural.checkpoint import Checkpoint, converted, require_runtime
from ubiu_proj.text.words import Words

_WINDOW, _CONTEXT = 400, 64
_MOST_SUBWORDS_A_WORD = 12
_CLOSING = frozenset(".,;:!?)]")
_GPU = "CUDAExecutionProvider"


class Window(NamedTuple):
    ids: Array
    #: For each subword, the node whose vector it goes into, or -1 for context.
    node: Array


class Encoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        require_runtime()
        import onnxruntime
        from tokenizers import Tokenizer

        gpu = _GPU in onnxruntime.get_available_providers()
        self._folder = converted(checkpoint, exact=gpu)
        options = onnxruntime.SessionOptions()
        # A window is one thread's work, so its vectors do not depend on the number of cores or on other documents.
        options.intra_op_num_threads = 1
        providers = [*[_GPU] * gpu, "CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(self._folder / "graph.onnx", options, providers)
        self._tokenizer: Any = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._subwords, self._places = (np.load(self._folder / f"{name}.npy", "r") for name in ("subwords", "places"))
        with np.load(self._folder / "attention.npz") as stored:
            self.next_attention: tuple[Array, Array] = stored["matrix"], stored["bias"]
        self._opening, self._closing = self._tokenizer.encode("").ids
        self.width: int = self._places.shape[1]

    def encode(self, words: Words, keep: bool = False) -> Array:
        """(nodes, width). A zero gets its parent's vector. With `keep`, windows are cached on disk for the next run."""
        vectors = np.zeros((len(words), self.width), np.float16)
        folder = cache_folder(f"vectors/{self._folder.name}") if keep else None

        def fill(window: Window) -> None:
            own = np.flatnonzero(window.node >= 0)
            starts = run_starts(window.node[own])
            vectors[window.node[own[starts]]] = self._pooled(window.ids, own, starts, folder)

        windows = list(self._windows(words))
        with ThreadPoolExecutor(thread_count()) as pool:
            list(progress(pool.map(fill, windows), "reading", len(windows), "window"))
        zeros = np.flatnonzero(words.is_zero & (words.parent >= 0))
        vectors[zeros] = vectors[words.parent[zeros]]
        return vectors

    def _pooled(self, ids: Array, own: Array, starts: Array, folder: Path | None) -> Array:
        """The mean of each word's subwords."""
        path = folder and folder / (
            hashlib.sha256(b"|".join(a.tobytes() for a in (ids, own, starts))).hexdigest()[:32] + ".npy"
        )
        if path and path.exists():
            return np.load(path)
        states = self._session.run(None, {"embedded": self._subwords[ids] + self._places[: len(ids)]})[0][own]
        sizes = np.diff(starts, append=len(own))
        pooled = states[starts]
        for step in range(1, int(sizes.max())):
            pooled[sizes > step] += states[starts[sizes > step] + step]
        pooled = (pooled / sizes[:, None].astype(np.float32)).astype(np.float16)
        if path:
            np.save(buffer := io.BytesIO(), pooled)
            with atomic_output(path) as stream:
                stream.write(buffer.getvalue())
        return pooled

    def _windows(self, words: Words) -> Iterator[Window]:
        """Windows end at sentences where they can, and never cross documents."""
        ids, node = self._subwords_of(words)
        size = min(_WINDOW, len(self._places)) - 2
        context = _CONTEXT * size // _WINDOW
        word_starts, sentence_starts = run_starts(node), run_starts(words.sentence[node])
        for first, last in pairwise([*run_starts(words.document[node]).tolist(), len(node)]):
            done = first
            while done < last:
                start = max(first, int(word_starts[np.searchsorted(word_starts, done - context)]))
                end = min(last, start + size)
                if end < last:
                    at_sentence, at_word = (
                        int(s[np.searchsorted(s, end, "right") - 1]) for s in (sentence_starts, word_starts)
                    )
                    end = at_sentence if at_sentence > done + size // 3 else at_word
                owner = np.concatenate([np.full(done - start + 1, -1), node[done:end], [-1]])
                yield Window(np.concatenate([[self._opening], ids[start:end], [self._closing]]), owner)
                done = end

    def _subwords_of(self, words: Words) -> tuple[Array, Array]:
        """All subwords, and the node of each. Sentences are read as they are written, with their own spacing."""
        form = words.column("form")
        tight = np.append(False, words.column("misc").test(lambda misc: "SpaceAfter=No" in misc)[:-1])
        # Corpora that do not record spacing have a space before every mark, as no real text does.
        spaces = np.where(tight | form.test(_CLOSING.__contains__), "", " ")
        overt = np.flatnonzero(~words.is_zero)
        forms, spaces = form[overt].strings(), spaces[overt].tolist()
        ids: list[int] = []
        nodes = [overt[:0]]
        for start, end in pairwise([*run_starts(words.sentence[overt]).tolist(), len(overt)]):
            pieces = [forms[start], *map(str.__add__, spaces[start + 1 : end], forms[start + 1 : end])]
            encoding = self._tokenizer.encode("".join(pieces), add_special_tokens=False)
            last_letters = np.array(encoding.offsets, int).reshape(-1, 2)[:, 1]
            place = np.searchsorted(np.cumsum(list(map(len, pieces))), last_letters)
            ids += encoding.ids
            nodes.append(overt[start + np.minimum(place, end - start - 1)])
        node = np.concatenate(nodes)
        kept = rank_in_run(node) < _MOST_SUBWORDS_A_WORD
        return np.array(ids, np.int64)[kept], node[kept]


@cache
def load_encoder(checkpoint: Checkpoint) -> Encoder:
    """Once in a process, however many models use it."""
    return Encoder(checkpoint)
