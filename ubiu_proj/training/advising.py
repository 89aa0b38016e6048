"""Growing the trees that advise a reader."""

from ubiu_proj.configuration.loading import with_values
from ubiu_proj.configuration.settings import Config
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.resolve.pipeline import analyse
from ubiu_proj.scorers.boosting.trainer import TreeTrainer
from ubiu_proj.scorers.folds import make_folds
from ubiu_proj.scorers.reading.adviser import Adviser


def fit_adviser(gold: GoldMentions, config: Config) -> Adviser:
    """`config` is one for trees."""
    config = with_values(config, {"vote_above": 0.0})
    trainer = TreeTrainer(config, gold, make_folds(gold.mentions.batch, config))
    analyse(gold.mentions.batch, trainer)
    return Adviser(config, trainer.trees)
