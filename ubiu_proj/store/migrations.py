"""From the JSON of each released format to that of the next."""

from collections.abc import Callable
from typing import Any

from ubiu_proj.configuration.loading import with_scorer


def _from_format_1(model: dict[str, Any]) -> None:
    model["config"] = with_scorer(model["config"])
    helper = model.pop("helper")
    model["trees"] = {"lexicon": helper["lexicon"]}
    for stage, booster in helper["boosters"].items():
        model["trees"][stage] = {"binners": booster["encoders"], "forests": booster["forests"]}


def _from_format_2(model: dict[str, Any]) -> None:
    scorer = model["config"]["scorer"]
    if scorer.get("kind") == "neural":
        scorer["kind"] = "frozen"


#: The step at index n leads from format n + 1.
STEPS: list[Callable[[dict[str, Any]], None]] = [_from_format_1, _from_format_2]
