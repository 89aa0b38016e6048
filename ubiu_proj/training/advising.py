"""Growing the trees that advise a reader."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ubiu_proj.base.errors import UsageError
from ubiu_proj.configuration.loading import load_config, with_values
from ubiu_proj.configuration.settings import Config
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.resolve.pipeline import analyse
from ubiu_proj.scorers.boosting.trainer import TreeTrainer
from ubiu_proj.scorers.folds import make_folds
from ubiu_proj.scorers.reading.adviser import Adviser
from ubiu_proj.training.answers import Corpus, answers

#: Trees from fewer words are too weak to advise a reader.
_ENOUGH_WORDS = 10_000
#: Trees that know the corpus's own scheme from so many words get more of a say than the bundled ones.
_MANY_WORDS, _LARGER_SHARE = 50_000, 1 / 3


def fit_adviser(gold: GoldMentions, config: Config) -> Adviser:
    """`config` is one for trees."""
    config = with_values(config, {"vote_above": 0.0})
    trainer = TreeTrainer(config, gold, make_folds(gold.mentions.batch, config))
    analyse(gold.mentions.batch, trainer)
    return Adviser(config, trainer.trees)


def trained_advisers(corpora: Sequence[Corpus], config: Config) -> dict[str, Adviser]:
    if config.scorer.adviser == "none":
        return {}
    for_trees = with_values(load_config(config.scorer.adviser), {"words": config.learner.words})
    if not (for_trees.scorer.kind == "trees" and for_trees.helper.first_pass):
        raise UsageError(
            f"scorer.adviser is '{config.scorer.adviser}', which grows no trees; set it to default or none"
        )
    by_language = defaultdict[str, list[Corpus]](list)
    for documents, language in corpora:
        by_language[language.code].append(([document for document in documents if document.entities], language))
    advisers = {}
    for code, parts in sorted(by_language.items()):
        if (words := sum(len(document) for documents, _ in parts for document in documents)) >= _ENOUGH_WORDS:
            adviser = fit_adviser(answers(parts), for_trees)
            advisers[code] = replace(adviser, share=_LARGER_SHARE) if words >= _MANY_WORDS else adviser
    return advisers
