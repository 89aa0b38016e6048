"""Fetching a pretrained encoder once, and keeping it in the cache in the form that runs fast."""

import hashlib
import json
import logging
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.extras import require_extra
from ubiu_proj.base.files import cache_folder

log = logging.getLogger(__name__)
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_KINDS = ("bert", "roberta", "xlm-roberta", "camembert")
_RUNTIME = ("onnxruntime", "onnx", "tokenizers", "safetensors", "huggingface_hub", "faiss")
#: Raise this when a converted encoder's files change.
_CONVERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    #: A Hugging Face name or a folder.
    name: str
    layers: int
    #: The SHA-256 of its files, and the hub's commit that has them.
    digest: str
    revision: str = ""


def require_runtime() -> None:
    require_extra("encoder", _RUNTIME, "The accurate tier")


def pin(name: str, layers: int) -> Checkpoint:
    """The encoder as it is now."""
    require_runtime()
    folder = _fetch(name, "")
    return Checkpoint(name, layers, _digest(folder), "" if Path(name).is_dir() else folder.name)


def converted(checkpoint: Checkpoint, exact: bool) -> Path:
    """The folder that `Encoder` reads. Once it exists, nothing else is needed."""
    require_runtime()
    if not (checkpoint.digest.isalnum() and checkpoint.layers > 0):
        raise UbiuError("the model does not say which encoder it was trained with; train it again")
    form = "exact" if exact else "bytes"
    target = cache_folder("encoders") / f"{checkpoint.digest[:24]}-{checkpoint.layers}-{form}-{_CONVERSION}"
    from filelock import FileLock

    if not target.exists():
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():
                _convert(checkpoint, exact, target)
    return target


def _fetch(name: str, revision: str) -> Path:
    if Path(name).is_dir():
        if missing := [file for file in _FILES if not Path(name, file).is_file()]:
            raise UbiuError(f"{name}: the encoder's folder lacks {missing[0]}; it needs {', '.join(_FILES)}")
        return Path(name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(name, file, revision=revision or None) for file in _FILES]
        if not all(isinstance(path, str) for path in paths):
            log.info("fetching the encoder %s. This happens once.", name)
            paths = [hf_hub_download(name, file, revision=revision or None) for file in _FILES]
    except Exception as error:  # the hub's client passes on whatever its HTTP library raises
        raise UbiuError(
            f"cannot fetch the encoder {name}: {str(error).partition(chr(10))[0].rstrip('.')}.\n"
            "Run again with a connection. "
            f"Or put its {', '.join(_FILES)} in a folder, and name that in UBIU_ENCODER or, to train, in scorer.encoder"
        ) from None
    return Path(str(paths[0])).parent


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in _FILES:
        with open(folder / name, "rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _convert(checkpoint: Checkpoint, exact: bool, target: Path) -> None:
    source = _fetch(os.environ.get("UBIU_ENCODER") or checkpoint.name, checkpoint.revision)
    if _digest(source) != checkpoint.digest:
        raise UbiuError(
            f"{source}: this is not the encoder that the model was trained with, {checkpoint.name}; its digest differs"
        )
    log.info("preparing the encoder. This happens once.")
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        (folder := Path(scratch, "encoder")).mkdir()
        shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
        _write_weights(source, folder, checkpoint, exact)
        folder.rename(target)


def _write_weights(source: Path, folder: Path, checkpoint: Checkpoint, exact: bool) -> None:
    from onnxruntime import InferenceSession
    from safetensors import SafetensorError, safe_open

    from ubiu_proj.scorers.neural.graph import Graph

    try:
        settings, tensors = (
            json.loads((source / "config.json").read_bytes()),
            safe_open(source / "model.safetensors", "np"),
        )
    except (ValueError, SafetensorError) as error:
        raise UbiuError(f"{checkpoint.name}: the encoder's files cannot be read: {error}") from None
    if settings.get("model_type") not in _KINDS:
        raise UbiuError(
            f"{checkpoint.name} is no encoder that UBIU can run; choose one of the types {', '.join(_KINDS)}"
        )
    stored = {
        re.sub(r"^(bert|roberta)\.", "", name).replace(".gamma", ".weight").replace(".beta", ".bias"): name
        for name in tensors.offset_keys()
    }

    def weight(name: str) -> Array:
        return tensors.get_tensor(stored[name]).astype(np.float32, copy=False)

    subwords = weight("embeddings.word_embeddings.weight").astype(np.float16)
    first = 0 if settings["model_type"] == "bert" else settings["pad_token_id"] + 1
    places = (
        weight("embeddings.position_embeddings.weight")[first:] + weight("embeddings.token_type_embeddings.weight")[0]
    )
    np.save(folder / "subwords.npy", subwords)
    np.save(folder / "places.npy", places)
    layers, graph = min(checkpoint.layers, settings["num_hidden_layers"]), Graph(weight, settings, None)
    matrix, bias = _next_attention(weight, settings, layers)
    np.savez(folder / "attention.npz", matrix=matrix, bias=bias)
    output = graph.build(layers)
    if not exact:
        ids = np.random.default_rng(0).integers(min(len(subwords), 3000), size=min(256, len(places)))
        ids[0] = 0
        samples = InferenceSession(graph.serialised(graph.product_inputs)).run(
            None, {"embedded": subwords[ids] + places[: len(ids)]}
        )
        graph = Graph(weight, settings, samples)
        output = graph.build(layers)
    (folder / "graph.onnx").write_bytes(graph.serialised([output]))


def _next_attention(weight: Callable[[str], Array], settings: dict[str, Any], layers: int) -> tuple[Array, Array]:
    """The queries and keys of the first layer that is left out, or else of the last: (2, heads, inputs, size)."""
    name = f"encoder.layer.{min(layers, settings['num_hidden_layers'] - 1)}.attention.self"
    heads = settings["num_attention_heads"]
    matrix, bias = (
        np.stack([weight(f"{name}.{side}.{part}") for side in ("query", "key")]).reshape(2, heads, -1, inputs)
        for part, inputs in (("weight", settings["hidden_size"]), ("bias", 1))
    )
    return matrix.swapaxes(2, 3), bias.swapaxes(2, 3)
