"""The scorer and the memory that a model's configuration asks for."""

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.memory.engines import build_engine
from ubiu_proj.memory.interface import FeatureMemory, Memory
from ubiu_proj.scorers.boosting.scorer import TreeScorer
from ubiu_proj.scorers.interface import NoScorer, Scorer
from ubiu_proj.store.model import Model


def build_scorer(model: Model) -> Scorer:
    return TreeScorer(model.trees, model.config.helper) if model.config.scorer.kind == "trees" else NoScorer()


def build_memory(model: Model, engine: str) -> Memory:
    learner = model.config.learner
    if model.svm:
        return FeatureMemory(model.svm, learner)
    if model.memory is None:
        raise UbiuError("the model has no memory; train it again")
    return FeatureMemory(build_engine(engine, model.memory.instances, learner), learner)
