"""A sweep's results: ranked, and written as a table, JSON, CSV, a plot and the winning configuration."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from tabulate import tabulate

from ubiu_proj.base.columns import Array
from ubiu_proj.base.files import atomic_output, write_text
from ubiu_proj.base.spreadsheets import as_csv
from ubiu_proj.evaluation.bootstrap import interval, resampled_scores
from ubiu_proj.evaluation.metrics import conll_f1
from ubiu_proj.sweep.grid import Setting


@dataclass
class Row:
    setting: Setting
    average: float
    interval: list[float]
    #: Whether the paired bootstrap cannot tell it from the best.
    as_good_as_best: bool
    scores: dict[str, float]

    @property
    def values(self) -> dict[str, Any]:
        return {key.removeprefix("learner."): value for key, value in self.setting.values.items()}


def rank(settings: Sequence[Setting], counts: Mapping[str, Array]) -> list[Row]:
    """By the mean CoNLL score over the corpora, best first."""
    scores = {corpus: conll_f1(values.sum(1)) for corpus, values in counts.items()}
    average = np.mean(list(scores.values()), 0)
    samples = np.mean([resampled_scores(list(values), seed) for seed, values in enumerate(counts.values())], 0)
    order = np.argsort(-average, kind="stable").tolist()
    # Corpora of one document each cannot tell any two settings apart.
    no_evidence = all(values.shape[1] == 1 for values in counts.values())
    return [
        Row(
            settings[n],
            float(average[n]),
            interval(samples[n]),
            no_evidence or interval(samples[order[0]] - samples[n])[0] <= 0,
            {corpus: float(values[n]) for corpus, values in scores.items()},
        )
        for n in order
    ]


def best_by_corpus(rows: Sequence[Row]) -> dict[str, Row]:
    return {corpus: max(rows, key=lambda row: row.scores[corpus]) for corpus in rows[0].scores}


def as_json(rows: Sequence[Row], signature: str) -> str:
    def record(row: Row) -> dict[str, Any]:
        figures = {"average": row.average, "interval": row.interval, "as_good_as_best": row.as_good_as_best}
        return {"setting": row.values, **figures, "scores": row.scores}

    winners = {name: {"setting": row.values, "score": row.scores[name]} for name, row in best_by_corpus(rows).items()}
    results = list(map(record, rows))
    return json.dumps({"signature": signature, "best": results[0], "best_by_corpus": winners, "results": results})


def as_table(rows: Sequence[Row], signature: str) -> str:
    best = best_by_corpus(rows)
    body = [
        [
            *(number, *row.values.values(), f"{row.average:.2f}" + " =" * row.as_good_as_best),
            "{:.1f} to {:.1f}".format(*row.interval),
            *(f"{score:.2f}" + " *" * (best[corpus] is row) for corpus, score in row.scores.items()),
        ]
        for number, row in enumerate(rows, 1)
    ]
    table = tabulate(body, ["rank", *rows[0].values, "average", "95% interval", *best], disable_numparse=True)
    winners = (f"{corpus}: {row.scores[corpus]:.2f} with {_label(row.values)}" for corpus, row in best.items())
    legend = "CoNLL F1. = cannot be told from the best (paired bootstrap over documents). * a corpus's own best:"
    return "\n".join([table, "", legend, *winners, signature])


def _label(values: Mapping[str, Any]) -> str:
    return " ".join(f"{key}={value}" for key, value in values.items())


def write_files(rows: Sequence[Row], signature: str, folder: Path) -> None:
    write_text(folder / "results.json", as_json(rows, signature) + "\n")
    write_text(folder / "results.csv", _as_csv(rows))
    winner = {name: section for name, section in rows[0].setting.config.as_dict().items() if name != "name"}
    write_text(folder / "best.toml", f"# The winner of a sweep: {_label(rows[0].values)!r}\n\n{tomli_w.dumps(winner)}")
    _plot(rows, folder / "plot.png")


def _as_csv(rows: Sequence[Row]) -> str:
    header: list[Any] = [*rows[0].values, "average", "low", "high", "as_good_as_best", *rows[0].scores]
    body = (
        [*row.values.values(), row.average, *row.interval, row.as_good_as_best, *row.scores.values()] for row in rows
    )
    return as_csv(header, body)


def _plot(rows: Sequence[Row], path: Path) -> None:
    """Score against k: a panel for each metric, a line for each choice of the other settings."""
    from matplotlib.figure import Figure

    panels: dict[str, dict[str, list[tuple[int, float]]]] = {}
    for row in rows:
        learner, others = row.setting.config.learner, {k: v for k, v in row.values.items() if k not in ("k", "metric")}
        panels.setdefault(learner.metric, {}).setdefault(_label(others), []).append((learner.k, row.average))
    figure = Figure(figsize=(1 + 3.6 * len(panels), 3.8), layout="constrained")
    axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for panel, (metric, lines) in zip(axes, sorted(panels.items()), strict=True):
        for number, (label, points) in enumerate(sorted(lines.items())):
            panel.plot(*zip(*sorted(points), strict=True), marker="osD^v"[number % 5], label=label.replace("$", r"\$"))
        panel.set(title=f"metric {metric}", xlabel="k", xticks=sorted({row.setting.config.learner.k for row in rows}))
        panel.grid(alpha=0.3)
    axes[0].set_ylabel("mean CoNLL F1")
    if any(next(iter(panels.values()))):
        axes[-1].legend(fontsize="small")
    with atomic_output(path) as stream:
        figure.savefig(stream, format="png", dpi=120)
