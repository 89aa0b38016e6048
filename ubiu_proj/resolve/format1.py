"""The corrections that a model of format 1 has learned. No other model loads this.

Each is a head or a pair that the scorer had dropped, and it overrules the scorer wherever its close context recurs.
They cannot be migrated, since later formats learn from whole documents, and format 1 kept none.
"""

from collections.abc import Mapping

import numpy as np

from ubiu_proj.base.columns import Array, Probabilities, Symbols, as_symbols
from ubiu_proj.configuration.learner import Options
from ubiu_proj.features import feature
from ubiu_proj.memory.engines import build_engine
from ubiu_proj.memory.examples import Examples
from ubiu_proj.mentions.tables import Mentions, Pairs

HEAD_CONTEXT = ("word", "is_coordination", "deprel", "prev.word", "next.word", "parent.word", "position", "words_left")
PAIR_CONTEXT = ("anaphor.word", "antecedent.word", "anaphor.deprel", "antecedent.deprel", "sentences_apart")
#: A head's label is this, or its span as the numbers of words before and after the head, such as `2:0`.
NO_MENTION = "none"


def context(table: Mentions | Pairs) -> list[Symbols]:
    names = HEAD_CONTEXT if isinstance(table, Mentions) else PAIR_CONTEXT
    return [as_symbols(feature(table, name)) for name in names]


class Corrections:
    def __init__(self, memories: Mapping[str, Examples]) -> None:
        self._memories = {name: examples.instances for name, examples in memories.items() if len(examples.instances)}
        self._engines = {
            name: build_engine("native", m, Options(1, weighting="none")) for name, m in self._memories.items()
        }

    def _recall(self, memory: str, table: Mentions | Pairs) -> tuple[Array, Symbols]:
        """The rows that have a stored example at distance 0, and its label."""
        if memory not in self._engines:
            return np.zeros(0, int), Symbols.of([])
        columns, possible = context(table), np.ones(len(table), bool)
        for column, stored in zip(columns, self._memories[memory].columns, strict=True):
            possible &= column.test(set(stored.names).__contains__)
        rows = np.flatnonzero(possible)
        verdicts = self._engines[memory].classify([column[rows] for column in columns])
        return rows[verdicts.distance == 0], verdicts.labels[verdicts.distance == 0]

    def markables(self, heads: Mentions, markable: Probabilities, chained: Probabilities) -> None:
        rows, labels = self._recall("heads", heads)
        markable[rows] = ~labels.equals(NO_MENTION)
        chained[rows] = np.maximum(chained[rows], markable[rows])

    def spared(self, pairs: Pairs) -> Array:
        spared = np.zeros(len(pairs), bool)
        spared[self._recall("pairs", pairs)[0]] = True
        return spared

    def spans(self, mentions: Mentions, spans: Array) -> Array:
        rows, labels = self._recall("heads", mentions)
        start = mentions.batch.sentence_start
        for row, label in zip(rows.tolist(), labels.strings(), strict=True):
            if label != NO_MENTION:
                before, after = (abs(int(words)) for words in label.split(":"))
                head, sentence = mentions.head[row], mentions.sentence[row]
                spans[:, row] = max(head - before, start[sentence]), min(head + after, start[sentence + 1] - 1)
        return spans
