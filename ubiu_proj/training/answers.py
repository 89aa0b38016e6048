"""The answers that training's corpora hold, and the refusal of those that hold too few."""

from collections.abc import Sequence

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.language.module import Language
from ubiu_proj.mentions.gold import GoldMentions, gold_mentions
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import require_parse

Corpus = tuple[Sequence[Document], Language]


def answers(corpora: Sequence[Corpus]) -> GoldMentions:
    documents = [document for documents, _ in corpora for document in documents]
    require_parse(documents, "training")
    batch = Batch(documents, [language for documents, language in corpora for _ in documents])
    return gold_mentions(batch, documents)


def unusable(batch: Batch, problem: str) -> UbiuError:
    return UbiuError(f"{', '.join(dict.fromkeys(document.source for document in batch.documents))}: {problem}")


def require_chains(gold: GoldMentions) -> None:
    if not gold.chained.any():
        problem = "there is no chain of two mentions to learn from; annotate some, or run 'ubiu project'"
        raise unusable(gold.mentions.batch, problem)
