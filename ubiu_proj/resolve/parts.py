"""The scorer and the memory that a model's configuration asks for."""

from copy import copy

from msgspec.structs import replace

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.configuration.settings import Config
from ubiu_proj.language.module import Language
from ubiu_proj.memory.engines import build_engine
from ubiu_proj.memory.interface import FeatureMemory, Memory
from ubiu_proj.memory.vectors import VectorMemory
from ubiu_proj.scorers.boosting.booster import Booster
from ubiu_proj.scorers.boosting.forest import Forest
from ubiu_proj.scorers.boosting.scorer import TreeScorer
from ubiu_proj.scorers.interface import Scorer
from ubiu_proj.store.model import Model


def pruning_less(config: Config) -> Config:
    """Corrections may favour pairs that the first pass thinks little of, so more of them reach the second."""
    return replace(config, helper=replace(config.helper, prune_below=config.helper.prune_below / 4))


def build_scorer(model: Model, language: Language, device: str | None = None) -> Scorer:
    if model.reader:
        from ubiu_proj.reader.reading import Reader
        from ubiu_proj.scorers.reading.scorer import ReaderScorer

        reader = Reader(model.reader, language, device)
        return ReaderScorer(reader, model.config, model.advisers, model.adjustments.get(language.code))
    config, trees = model.config, model.trees
    if (adapter := model.adapters.get(language.code)) and (second := trees.second_pass):
        config, trees = pruning_less(config), copy(trees)
        trees.second_pass = Booster(second.binners, [Forest.sum([second.forests[0], adapter])])
    if model.networks:
        from ubiu_proj.scorers.frozen.scorer import FrozenScorer

        return FrozenScorer(model.networks, trees, config, device)
    return TreeScorer(trees, config) if config.scorer.kind == "trees" else Scorer(config)


def build_memory(model: Model, engine: str) -> Memory:
    learner, stored = model.config.learner, model.memory
    if model.svm:
        return FeatureMemory(model.svm, learner, None)
    if stored is None:
        raise UbiuError("the model has no memory; train it again")
    if learner.kind == "vectors" and stored.keys is not None:
        if engine == "timbl":
            raise UsageError("TiMBL cannot search this model's memory of vectors; leave out --engine")
        return VectorMemory(stored.instances, stored.keys, learner)
    return FeatureMemory(build_engine(engine, stored.instances, learner), learner, stored.instances)
