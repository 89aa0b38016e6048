"""The scorer and the memory that a model's configuration asks for."""

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.memory.engines import build_engine
from ubiu_proj.memory.interface import FeatureMemory, Memory
from ubiu_proj.memory.vectors import VectorMemory
from ubiu_proj.scorers.boosting.scorer import TreeScorer
from ubiu_proj.scorers.interface import NoScorer, Scorer
from ubiu_proj.store.model import Model


def build_scorer(model: Model) -> Scorer:
    if model.config.scorer.kind == "neural" and model.networks:
        from ubiu_proj.scorers.neural.scorer import NeuralScorer

        return NeuralScorer(model.networks, model.trees, model.config)
    return TreeScorer(model.trees, model.config.helper) if model.config.scorer.kind == "trees" else NoScorer()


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
