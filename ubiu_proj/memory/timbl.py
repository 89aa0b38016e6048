"""The real TiMBL, through python3-timbl. Its calls report failure by their result, so each one is checked."""

import re
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ubiu_proj.base.columns import Symbols
from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.progress import progress
from ubiu_proj.configuration.learner import WEIGHTINGS, Options
from ubiu_proj.memory.instances import Instances, Verdicts, tabbed_lines


def _safe_metric(options: Options, features: int) -> str:
    """TiMBL accepts a wrong feature number, and dies if all features are ignored or if ignoring is the default."""
    metrics = options.metrics(features)
    if re.search(r"(^|\s)[-+]m\s*[iI]", options.timbl):
        raise UsageError("TiMBL cannot take -mI; give that metric with --metric, or as learner.metric")
    if not options.metric.startswith("I"):
        return options.metric
    default = next(metric for metric in metrics if metric != "I")
    return ":".join([default, *(f"{metric}{n}" for n, metric in enumerate(metrics, 1) if metric != default)])


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, IndexError) as error:  # what C++ exceptions become
        raise UbiuError(f"TiMBL failed: {error}; do the metric and the weighting suit these features?") from None


class TimblEngine:
    def __init__(self, memory: Instances, options: Options) -> None:
        try:
            import timblapi
        except ImportError:
            raise UbiuError(
                "--engine timbl needs python3-timbl, which has no wheel for this platform; "
                "the native engine gives the same answers"
            ) from None
        metric = _safe_metric(options, len(memory.columns))
        labels = memory.labels.compact()
        self._classes = labels.names
        self._lock = threading.Lock()
        flags = f"-k{options.k} -m{metric} -w{WEIGHTINGS[options.weighting]} -d{options.voting} {options.timbl}"
        self._api = timblapi.TimblAPI(f"-F Tabbed +vs +vdb {flags}", "")
        with tempfile.TemporaryDirectory() as folder, _explained():
            path = Path(folder, "instances")
            # TiMBL escapes labels, so it gets their numbers.
            numbered = Symbols(labels.codes, [str(code) for code in range(len(labels.names))])
            with open(path, "w", encoding="utf-8") as file:
                file.writelines(line + "\n" for line in tabbed_lines([*memory.columns, numbered]))
            accepted = self._api.learn(str(path))
            if accepted and options.weights:
                rows = "".join(f"{n}\t{weight!r}\n" for n, weight in enumerate(options.weights, 1))
                path.write_text(f"# gr\n# Fea.\tWeight\n{rows}#\n")
                accepted = self._api.getWeights(str(path), timblapi.Weighting.GR)
        if not accepted:
            raise UsageError(f"TiMBL does not accept the options '{flags.strip()}'")

    def classify(self, columns: Sequence[Symbols]) -> Verdicts:
        size = len(columns[0])
        labels, votes, distance = np.zeros(size, np.int32), np.zeros((size, len(self._classes))), np.zeros(size)
        with self._lock, _explained():
            for row, line in enumerate(progress(tabbed_lines(columns), "TiMBL", size, "pair")):
                ok, label, tally, distance[row] = self._api.classify3(line + "\t?", False, 0)
                if not ok:
                    raise UbiuError(f"TiMBL cannot classify instance {row + 1}; its message above gives the cause")
                labels[row] = int(label)
                for name, value in (tally or {label: 1.0}).items():
                    votes[row, int(name)] = value
        return Verdicts(Symbols(labels, self._classes), votes, distance)
