"""Models that were made from examples/, each with the chains that it found there.

Those in format1/ are from commit aac4a59, and those in format2/ from e28fca3.
"""

import json
from dataclasses import field, make_dataclass
from pathlib import Path

import msgspec
import pytest

import ubiu_proj
from ubiu_proj.configuration.loading import load_config
from ubiu_proj.store import model_file
from ubiu_proj.store.model import Model

from ..helpers import TRAIN

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    "model", sorted(HERE.glob("format*/*.ubiu")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_a_released_model_resolves_as_it_did_and_again_once_saved(model, tmp_path, monkeypatch):
    monkeypatch.chdir(model.parent)  # an accurate one names its encoder's folder
    ubiu_proj.load(model).save(tmp_path / "saved")
    for path in (model, tmp_path / "saved"):
        found = [json.loads(result.to("jsonl"))["clusters"] for result in ubiu_proj.load(path).resolve_file(TRAIN)]
        assert found == json.loads(model.with_suffix(".json").read_text())


def test_a_format_1_configuration_keeps_its_trees():
    assert load_config(str(HERE / "format1" / "default.toml")).scorer.kind == "trees"


def test_a_new_optional_field_does_not_spoil_saved_models(small_model, monkeypatch):
    monkeypatch.setattr(
        model_file, "Model", make_dataclass("Later", [("note", str, field(default="new"))], bases=(Model,))
    )
    assert model_file.load_model(small_model).note == "new"


def test_the_schema_changes_only_by_new_optional_fields():
    """If this fails, add a migration, and then write the new fields into schema.txt."""
    classes = msgspec.json.schema(Model, schema_hook=lambda _: {"type": "object"})["$defs"]
    pinned = set((HERE / "schema.txt").read_text().split())
    required, present = (
        {f"{n}.{f}" for n, own in classes.items() for f in own[key]} for key in ("required", "properties")
    )
    assert required <= pinned <= present
