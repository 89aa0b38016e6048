"""An encoder that reads subwords in overlapping windows."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.progress import progress
from ubiu_proj.base.threads import thread_count
from ubiu_proj.encoding.cache import kept_folder
from ubiu_proj.encoding.checkpoint import Changes, Checkpoint, Pretrained
from ubiu_proj.encoding.vocabulary import load_vocabulary
from ubiu_proj.encoding.windows import CONTEXT, LONGEST_WINDOW, Window, windows

log = logging.getLogger(__name__)
DEVICES = ("cpu", "cuda")
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
#: The window from which eight-bit products take their scales: random ones among the commonest subwords.
_SAMPLE_LENGTH, _SAMPLE_AMONG = 256, 3000


class Encoder:
    """On a processor its products are in eight bits, unless it is to be `exact`. On a GPU they are always exact."""

    def __init__(self, checkpoint: Checkpoint, changes: Changes, device: str = "cpu", exact: bool = False) -> None:
        import onnxruntime

        if not (checkpoint.digest.isalnum() and checkpoint.layers > 0):
            raise UbiuError("the model does not say which encoder it was trained with; train it again")
        onnxruntime.disable_telemetry_events()  # in case that the program had imported it before UBIU
        self._checkpoint, self._changes, self._exact = checkpoint, changes, exact or device != "cpu"
        self.vocabulary = load_vocabulary(checkpoint)
        self.longest, self.width = min(LONGEST_WINDOW, len(self.vocabulary.places)), self.vocabulary.places.shape[1]
        #: Equal for encoders that give the same states.
        self.identity = f"{identity_of(checkpoint, changes)}-{'exact' if self._exact else 'bytes'}"
        options = onnxruntime.SessionOptions()
        # A window is one thread's work, so its states do not depend on the number of cores or on other documents.
        options.intra_op_num_threads = 1
        graph = kept_folder(self.identity, self._write) / "graph.onnx"
        self._session: Any = onnxruntime.InferenceSession(graph, options, [_PROVIDERS[device]])

    def states(self, ids: Array) -> Array:
        """(subwords, width) for one window, which gets its end marks here."""
        marked = np.concatenate([[self.vocabulary.opening], ids, [self.vocabulary.closing]])
        return self._session.run(None, {"embedded": self.vocabulary.embedded(marked)})[0][1:-1]

    def read(self, texts: Sequence[Array], context: tuple[int, int] = CONTEXT) -> list[Array]:
        """From each text's subword ids to its (subwords, width) states, in half precision."""
        states = [np.zeros((max(1, len(ids)), self.width), np.float16) for ids in texts]

        def fill(job: tuple[int, Window]) -> None:
            text, (start, first, last, end) = job
            states[text][first:last] = self.states(texts[text][start:end])[first - start : last - start]

        jobs = [
            (n, window)
            for n, ids in enumerate(texts)
            if len(ids)
            for window in windows(len(ids), self.longest, context)
        ]
        with ThreadPoolExecutor(thread_count()) as pool:
            list(progress(pool.map(fill, jobs), "reading", len(jobs), "window"))
        return states

    def _write(self, folder: Path) -> None:
        from ubiu_proj.encoding.graph import encoder_graph

        pretrained, vocabulary = Pretrained(self._checkpoint), self.vocabulary
        log.info("Preparing the encoder's layers. This happens once.")
        table = pretrained.subwords()
        ids = np.random.default_rng(0).integers(min(_SAMPLE_AMONG, len(table)), size=min(_SAMPLE_LENGTH, self.longest))
        ids[0] = 0
        # Without the vocabulary's own lookup, which might wait for the lock that this conversion holds.
        sample = table[ids].astype(np.float16) + vocabulary.places[: len(ids)]
        (folder / "graph.onnx").write_bytes(encoder_graph(pretrained, self._changes, None if self._exact else sample))


def identity_of(checkpoint: Checkpoint, changes: Changes) -> str:
    """The hub's weights, the depth and the tuned changes together."""
    digest = hashlib.sha256()
    for name in sorted(changes):
        digest.update(name.encode())
        digest.update(np.ascontiguousarray(changes[name]).data)
    return f"{checkpoint.digest[:24]}-{checkpoint.layers}-{digest.hexdigest()[:16]}"


def usable_device(wanted: str | None) -> str:
    """By default a GPU if ONNX Runtime can really start on one. Its list of providers only tells how it was built."""
    if wanted not in (None, *DEVICES):
        raise UsageError(f"unknown device '{wanted}'; choose from {', '.join(DEVICES)}")
    if wanted == "cpu":
        return wanted
    import onnxruntime

    if _PROVIDERS["cuda"] in onnxruntime.get_available_providers():
        from ubiu_proj.encoding.graph import runs_on

        if runs_on(_PROVIDERS["cuda"]):
            return "cuda"
    if wanted:
        raise UsageError("ONNX Runtime finds no GPU; install onnxruntime-gpu in place of onnxruntime, or use the cpu")
    return "cpu"


_loaded: dict[tuple[str, str | None], Encoder] = {}
_loading = threading.Lock()


def load_encoder(checkpoint: Checkpoint, changes: Changes, device: str | None = None) -> Encoder:
    """Once in a process, however many models use it."""
    key = identity_of(checkpoint, changes), device
    with _loading:
        if key not in _loaded:
            _loaded[key] = Encoder(checkpoint, changes, usable_device(device))
        return _loaded[key]
