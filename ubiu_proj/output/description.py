"""A model in words."""

from ubiu_proj.linking.linker import FAMILIES
from ubiu_proj.memory.interface import COREFERENT
from ubiu_proj.scorers.boosting.booster import Booster
from ubiu_proj.store.model import Model
from ubiu_proj.store.model_file import FORMAT
from ubiu_proj.training.learning import learned_documents


def describe(model: Model) -> dict[str, str]:
    learner = model.config.learner
    facts = {
        "format": str(FORMAT),
        "languages": ", ".join(model.modules) + ("" if learner.words else "; no word features, so any other too"),
        "configuration": model.config.name,
        **model.about,
        "learner": "a linear SVM",
    }
    if model.memory:
        labels = model.memory.instances.labels
        weighting = "given weights" if learner.weights else f"weighting {learner.weighting}"
        weighting = "over learned vectors" if learner.kind == "vectors" else weighting
        facts["learner"] = f"k={learner.k}, metric {learner.metric}, {weighting}, voting {learner.voting}"
        facts["memory"] = f"{len(labels):,} examples, {labels.equals(COREFERENT).sum():,} of them coreferent"
    facts["features"] = ", ".join(learner.features)
    facts["scorer"] = model.config.scorer.kind
    readers = {"encoder": model.reader or model.networks, "second encoder": model.reader and model.reader.second}
    for name, encoder in ((name, reader.encoder) for name, reader in readers.items() if reader):
        facts[name] = f"{encoder.name}, {encoder.layers} layers, SHA-256 {encoder.digest[:16]}"
    if model.advisers:
        facts["advised by trees in"] = ", ".join(model.advisers)
    if boosters := {stage: part for stage, part in vars(model.trees).items() if isinstance(part, Booster)}:
        trees = {stage: sum(len(forest.left) for forest in booster.forests) for stage, booster in boosters.items()}
        facts["trees"] = ", ".join(f"{count} for {stage.replace('_', ' ')}" for stage, count in trees.items())
    if model.config.linking.accept == "tuned":
        facts["thresholds"] = ", ".join(map("{} {:.2f}".format, FAMILIES, model.tuning.thresholds))
    if learned := learned_documents(model):
        facts["learned"] = ", ".join(learned)
    return facts
