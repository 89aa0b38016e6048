"""A pretrained encoder's files: fetching them once, and reading their weights with the tuned changes merged in."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.errors import UbiuError

log = logging.getLogger(__name__)
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_KINDS = ("bert", "roberta", "xlm-roberta", "camembert")
REVISIONS = {
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "FacebookAI/xlm-roberta-large": "c23d21b0620b635a76227c604d44e43a9f0ee389",
}
#: The four products of a layer, each with the checkpoint's matrices that it joins, and the layer's two norms.
PRODUCTS = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "out": ("attention.output.dense",),
    "wide": ("intermediate.dense",),
    "narrow": ("output.dense",),
}
_NORMS = {"norm1": ("attention.output.LayerNorm",), "norm2": ("output.LayerNorm",)}
#: A tuned matrix is the pretrained one plus this times `up @ down`.
CHANGE_SCALE = 2
#: What tuning made of an encoder: by name, such as `layers.0.qkv.up`, low-rank changes and new biases and norms.
Changes = Mapping[str, Array]


@dataclass(frozen=True)
class Checkpoint:
    #: A Hugging Face name or a folder.
    name: str
    layers: int
    #: The SHA-256 of its files, and the hub's commit that has them.
    digest: str
    revision: str = ""


def pin(name: str, layers: int) -> Checkpoint:
    """The encoder as it is now, or as the bundled readers have it, which is in the cache for working offline."""
    folder = _fetch(name, REVISIONS.get(name, ""))
    return Checkpoint(name, layers, _digest(folder), "" if Path(name).is_dir() else folder.name)


def _fetch(name: str, revision: str) -> Path:
    if Path(name).is_dir():
        if missing := [file for file in _FILES if not Path(name, file).is_file()]:
            raise UbiuError(f"{name}: the encoder's folder lacks {missing[0]}; it needs {', '.join(_FILES)}")
        return Path(name)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(name, file, revision=revision or None) for file in _FILES]
        if not all(isinstance(path, str) for path in paths):
            log.info("Fetching the encoder %s, which is a gigabyte or two. This happens once.", name)
            paths = [hf_hub_download(name, file, revision=revision or None) for file in _FILES]
    except Exception as error:  # the hub's client passes on whatever its HTTP library raises
        raise UbiuError(
            f"cannot fetch the encoder {name}: {str(error).partition(chr(10))[0].rstrip('.')}.\n"
            "Run again with a connection, or use -m fast. "
            f"Or put its {', '.join(_FILES)} in a folder, and name that in UBIU_ENCODER"
        ) from None
    return Path(str(paths[0])).parent


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in _FILES:
        with open(folder / name, "rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


class Pretrained:
    """A checkpoint's weights, by the names that `Changes` uses."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        from safetensors import SafetensorError, safe_open

        self.folder = _fetch(os.environ.get("UBIU_ENCODER") or checkpoint.name, checkpoint.revision)
        if _digest(self.folder) != checkpoint.digest:
            raise UbiuError(
                f"{self.folder}: this is not the encoder that the model was trained with, {checkpoint.name}; its "
                "digest differs. If the download is damaged, delete that folder"
            )
        try:
            self._settings: dict[str, Any] = json.loads((self.folder / "config.json").read_bytes())
            self._tensors = safe_open(self.folder / "model.safetensors", "np")
        except (ValueError, SafetensorError) as error:
            raise UbiuError(f"{checkpoint.name}: the encoder's files cannot be read: {error}") from None
        if self._settings.get("model_type") not in _KINDS:
            raise UbiuError(
                f"{checkpoint.name} is no encoder that UBIU can run; choose one of the types {', '.join(_KINDS)}"
            )
        self._stored_names = {
            re.sub(r"^(bert|roberta)\.", "", name).replace(".gamma", ".weight").replace(".beta", ".bias"): name
            for name in self._tensors.keys()  # noqa: SIM118 (it is no dict)
        }
        self.all_layers: int = self._settings["num_hidden_layers"]
        self.layers = min(checkpoint.layers, self.all_layers)
        self.width: int = self._settings["hidden_size"]
        self.attention_heads: int = self._settings["num_attention_heads"]
        self.epsilon: float = self._settings.get("layer_norm_eps", 1e-12)

    def subwords(self) -> Array:
        """(vocabulary, width)"""
        return self.tensor("embeddings.word_embeddings.weight")

    def places(self) -> Array:
        """(longest window, width): what is added to a subword for its place."""
        first = 0 if self._settings["model_type"] == "bert" else self._settings["pad_token_id"] + 1
        kind = self.tensor("embeddings.token_type_embeddings.weight")[0]
        return self.tensor("embeddings.position_embeddings.weight")[first:] + kind

    def weight(self, name: str, changes: Changes) -> Array:
        """`name` is like `norm.bias` or `layers.3.qkv.weight`. A matrix is (outputs, inputs)."""
        if name in changes:
            return changes[name].astype(np.float32)
        module, _, part = name.rpartition(".")
        if module == "norm":
            return self.tensor(f"embeddings.LayerNorm.{part}")
        _, layer, kind = module.split(".")
        stored = (f"encoder.layer.{layer}.{matrix}.{part}" for matrix in (PRODUCTS | _NORMS)[kind])
        weight = np.concatenate(list(map(self.tensor, stored)))
        if part == "weight" and f"{module}.up" in changes:
            # In double precision, so that the result does not depend on how this machine orders the sums.
            up, down = (changes[f"{module}.{side}"].astype(np.float64) for side in ("up", "down"))
            weight += (CHANGE_SCALE * up @ down).astype(np.float32)
        return weight

    def tensor(self, name: str) -> Array:
        """By the checkpoint's own name for it."""
        return self._tensors.get_tensor(self._stored_names[name]).astype(np.float32, copy=False)
