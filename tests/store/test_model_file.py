import io
import json
import random
import zipfile

import pytest

import ubiu_proj
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.store import model_file
from ubiu_proj.store.model_file import load_model, model_bytes, model_from_bytes

from ..helpers import TRAIN


def test_the_same_input_gives_the_same_bytes_on_any_number_of_threads(small_model, tmp_path, monkeypatch):
    monkeypatch.setenv("UBIU_THREADS", "1")
    ubiu_proj.train(TRAIN, "en").save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == small_model.read_bytes() == model_bytes(load_model(small_model))


def test_a_model_holds_its_module_and_no_running_text(small_model):
    with zipfile.ZipFile(small_model) as archive:
        assert archive.namelist() == ["model.json", "arrays"]
        content = archive.read("model.json") + archive.read("arrays")
    assert b"[tagsets.penn]" in content and b"keeps a lighthouse" not in content and b"the lamp" not in content


def test_any_damage_is_noticed(small_model):
    data, rng = small_model.read_bytes(), random.Random(0)
    for place in [*rng.sample(range(len(data)), 60), *range(len(data) - 220, len(data), 3)]:
        for damaged in (data[:place], data[:place] + bytes([data[place] ^ 1 << rng.randrange(8)]) + data[place + 1 :]):
            with pytest.raises(UbiuError, match=r"truncated or altered|not a UBIU model"):
                model_from_bytes(damaged, "model")


def test_a_newer_model_says_so():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("model.json", json.dumps({"format": model_file.FORMAT + 1}))
    with pytest.raises(UbiuError, match="newer than this UBIU"):
        model_from_bytes(packed.getvalue(), "model")


def test_a_model_past_the_size_limit_is_refused(small_model, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_UNPACKED_BYTES", small_model.stat().st_size + 1)
    with pytest.raises(UbiuError, match="unpacked"):
        load_model(small_model)


def test_a_resealed_model_of_the_wrong_shape_is_refused(small_model):
    model = load_model(small_model)
    model.trees.spans.forests[0].feature[0, 0] = 9999
    with pytest.raises(UbiuError, match="altered"):
        model_from_bytes(model_bytes(model), "model")
