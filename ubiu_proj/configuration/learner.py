"""The settings of a memory-based learner, which mean the same to both engines."""

import math
import re

from msgspec import Struct

from ubiu_proj.base.errors import UsageError

#: TiMBL's numbers for them. The last two are TiMBL's alone.
WEIGHTINGS = {"none": 0, "gr": 1, "ig": 2, "x2": 3, "sv": 4, "sd": 5}
VECTOR_METRICS = ("euclidean", "cosine")
MAX_K = 1000
_METRIC = "DC|[OMJSNELICD]"


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of a configuration file."""


class Options(Section, frozen=True):
    k: int = 3
    #: TiMBL's -m: a metric for all features, then exceptions, as in `O:N3,5-7:I2`.
    metric: str = "O"
    weighting: str = "gr"
    #: TiMBL's -d: Z, ID, IL or ED:a[:b].
    voting: str = "Z"
    #: One weight a feature, in place of `weighting`.
    weights: tuple[float, ...] = ()
    #: Further options for the real TiMBL, such as `-a1 +D`.
    timbl: str = ""

    def __post_init__(self) -> None:
        if not 1 <= self.k <= MAX_K:
            raise UsageError(f"k is {self.k}; give a number from 1 to {MAX_K}")
        if self.weighting not in WEIGHTINGS:
            raise UsageError(f"unknown weighting '{self.weighting}'; choose from {', '.join(WEIGHTINGS)}")
        if not re.fullmatch(r"Z|ID|IL|ED(:\d+(\.\d+)?){1,2}", self.voting):
            raise UsageError(f"unknown voting '{self.voting}'; choose from Z, ID, IL, ED:a and ED:a:b")
        numbers = r"\d{1,6}(-\d{1,6})?"
        if self.metric not in VECTOR_METRICS and not re.fullmatch(
            rf"({_METRIC})(:({_METRIC}){numbers}(,{numbers})*)*", self.metric
        ):
            raise UsageError(f"unknown metric '{self.metric}'; choose from O, M, J and N, or mix them as in O:N3,5-7")
        if not all(math.isfinite(weight) and weight >= 0 for weight in self.weights):
            raise UsageError("feature weights must be numbers from 0 up")

    @property
    def needs_timbl(self) -> bool:
        return bool(self.timbl or self.weighting in ("sv", "sd") or re.search("[SELCD]", self.metric))

    def metrics(self, features: int) -> list[str]:
        """The metric of each feature."""
        if self.metric in VECTOR_METRICS:
            raise UsageError(f"the metric '{self.metric}' is for learner.kind = 'vectors'; choose from O, M, J and N")
        default, *exceptions = self.metric.split(":")
        metrics = [default] * features
        for exception in exceptions:
            for first, last in re.findall(r"(\d+)-?(\d*)", exception):
                if not 1 <= int(first) <= int(last or first) <= features:
                    raise UsageError(f"the metric '{self.metric}' names a feature outside 1 to {features}")
                for feature in range(int(first) - 1, int(last or first)):
                    metrics[feature] = exception.rstrip("0123456789,-")
        if set(metrics) == {"I"}:
            raise UsageError(f"the metric '{self.metric}' ignores every feature")
        return metrics
