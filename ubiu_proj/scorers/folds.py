"""Which documents are held out together, so that training rows get scores like those of new text."""

import logging
from dataclasses import dataclass

from ubiu_proj.base.columns import Array, Nodes, Symbols
from ubiu_proj.configuration.settings import Config
from ubiu_proj.mentions.labelling import heading
from ubiu_proj.text.batch import Batch

log = logging.getLogger(__name__)
_SMALL_CORPUS, _RUNS_A_FOLD = 60_000, 2


@dataclass
class Folds:
    count: int
    #: For each word, the unit that is held out with it: its document or, among too few, a run of sentences.
    part: Array

    def of(self, nodes: Nodes) -> Array:
        return self.part[nodes] % self.count


def make_folds(batch: Batch, config: Config) -> Folds:
    """Two parses of one text are one document, and so is a stretch that names its source in `# part_of`."""
    identity = Symbols.of(heading(document, "part_of") or document.fingerprint() for document in batch.documents)
    count = config.helper.folds
    if len(batch) < _SMALL_CORPUS and config.helper.first_pass:
        count *= 2  # a small corpus can spare fewer documents, and can afford more folds
    if len(identity.names) >= count:
        return Folds(count, identity.codes[batch.document])
    log.info("with fewer than %d documents, runs of sentences are held out, so confidences may be too high", count)
    runs = _RUNS_A_FOLD * count
    return Folds(count, batch.sentence * runs // len(batch.sentences))
