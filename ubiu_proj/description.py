"""A model in words."""

from .learning import learned_documents
from .linking import COREFERENT, FAMILIES
from .model import Model
from .model_file import FORMAT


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
        facts["learner"] = f"k={learner.k}, metric {learner.metric}, {weighting}, voting {learner.voting}"
        facts["memory"] = f"{len(labels):,} examples, {labels.equals(COREFERENT).sum():,} of them coreferent"
    facts["features"] = ", ".join(learner.features)
    if model.helper.boosters:
        trees = {stage: sum(len(f.left) for f in booster.forests) for stage, booster in model.helper.boosters.items()}
        facts["helper"] = ", ".join(f"{count} trees for {stage.replace('_', ' ')}" for stage, count in trees.items())
    if model.config.linking.accept == "tuned":
        facts["thresholds"] = ", ".join(map("{} {:.2f}".format, FAMILIES, model.tuning.thresholds))
    if learned := learned_documents(model):
        facts["learned"] = ", ".join(learned)
    return facts
