"""Everything that a trained resolver knows."""

from dataclasses import dataclass, field

from .columns import Symbols
from .config import Config
from .helper.stages import Helper
from .learners.instances import Instances
from .learners.svm import LinearSvm
from .linking import Tuning

#: For each stored example: where its heads stand and, if it was learned after training, its document's fingerprint.
ORIGIN = (
    *("document", "learned"),
    *("antecedent_sentence", "antecedent_id", "antecedent_word"),
    *("anaphor_sentence", "anaphor_id", "anaphor_word"),
)


@dataclass
class Examples:
    instances: Instances
    origin: dict[str, Symbols]

    def __post_init__(self) -> None:
        if tuple(self.origin) != ORIGIN:
            raise ValueError("the stored examples do not say where they came from")
        if any(len(column) != len(self.instances) for column in [*self.instances.columns, *self.origin.values()]):
            raise ValueError("the stored examples have columns of different lengths")


@dataclass
class Profile:
    """What the training text looked like, so that input of another kind is noticed."""

    tags: list[str]
    relations: list[str]
    #: For each language, its commonest words. Empty for a model without words.
    common_words: dict[str, list[str]]
    has_zeros: bool
    has_singletons: bool


@dataclass
class Model:
    config: Config
    #: For each language code, the (name, text) of its modules.
    modules: dict[str, list[list[str]]]
    profile: Profile
    helper: Helper
    tuning: Tuning
    memory: Examples | None
    svm: LinearSvm | None
    #: The corpora, their sizes and, for a bundled model, credit, licence and scores.
    about: dict[str, str]
    #: From corrected documents: heads whose status or span was corrected, and pairs that must not be pruned.
    corrections: dict[str, Examples] = field(default_factory=dict)

    def __post_init__(self) -> None:
        config, width = self.config, len(self.config.learner.features)
        learned = {
            "markables": config.markables.features,
            "spans": config.markables.span_features,
            "first_pass": config.helper.first_pass,
            "second_pass": config.helper.first_pass,
        }
        if any(features and stage not in self.helper.boosters for stage, features in learned.items()):
            raise ValueError("the helper lacks a stage")
        if not (self.svm and len(self.svm.values) == width) and not (
            self.memory and len(self.memory.instances.columns) == width
        ):
            raise ValueError("the learner does not have the configuration's features")
        if not self.modules or any(len(source) != 2 for sources in self.modules.values() for source in sources):
            raise ValueError("the language modules are malformed")
