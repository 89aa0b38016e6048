"""Everything that a trained resolver knows.

These classes, with those that they name, are the schema of a model file. A new field needs a default. Any other change
needs a higher `model_file.FORMAT` and a step in `migrations`; tests/store/schema.txt notices it.
"""

from dataclasses import dataclass, field

from ubiu_proj.configuration.settings import Config
from ubiu_proj.linking.linker import Tuning
from ubiu_proj.memory.examples import Examples
from ubiu_proj.memory.svm import LinearSvm
from ubiu_proj.reader.stored import StoredReader
from ubiu_proj.scorers.boosting.forest import Forest
from ubiu_proj.scorers.boosting.scorer import Trees
from ubiu_proj.scorers.frozen.stored import Networks
from ubiu_proj.scorers.reading.adjustment import Adjustment
from ubiu_proj.scorers.reading.adviser import Adviser
from ubiu_proj.store.learned import LearnedDocument


@dataclass
class Profile:
    """What the training text looked like, so that input of another kind is noticed."""

    tags: list[str]
    relations: list[str]
    #: For each language, its commonest words. Empty for a model without words.
    common_words: dict[str, list[str]]
    has_singletons: bool
    #: False if it had the reader's parse, which plain text must then get too.
    has_lemmas: bool = True


@dataclass
class Model:
    config: Config
    #: For each language code, the (name, text) of its modules.
    modules: dict[str, list[tuple[str, str]]]
    profile: Profile
    trees: Trees
    tuning: Tuning
    memory: Examples | None
    svm: LinearSvm | None
    #: The corpora, their sizes and, for a bundled model, credit, licence and scores.
    about: dict[str, str]
    #: What format 1 kept of corrected documents: heads whose status or span was corrected, and pairs not to prune.
    corrections: dict[str, Examples] = field(default_factory=dict)
    #: Of an `accurate` model of format 2.
    networks: Networks | None = None
    reader: StoredReader | None = None
    #: By language: trees that advise the reader.
    advisers: dict[str, Adviser] = field(default_factory=dict)
    learned: list[LearnedDocument] = field(default_factory=list)
    #: By language: trees that were fitted to its learned documents, and add to the second pass.
    adapters: dict[str, Forest] = field(default_factory=dict)
    #: By language: what its learned documents add to a reader's scores.
    adjustments: dict[str, Adjustment] = field(default_factory=dict)
    #: With `train --keep-sentences`: by document and sentence id, the words of the stored examples' sentences.
    sentences: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    #: By document in `sentences`: whom to credit for them, and their licence.
    credits: dict[str, str] = field(default_factory=dict)
    #: Weights of the steps after linking, by table and name. A table that is missing here comes from a bundled model.
    tables: dict[str, dict[str, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        config, width = self.config, len(self.config.learner.features)
        for features, booster in (
            (config.markables.features, self.trees.markables),
            (config.markables.span_features, self.trees.spans),
            (config.helper.first_pass, self.trees.first_pass),
            (config.helper.first_pass, self.trees.second_pass),
        ):
            if features and not booster and not self.reader:
                raise ValueError("a stage lacks its trees")
        svm_fits = self.svm and len(self.svm.values) == width
        if not (svm_fits or (self.memory and len(self.memory.instances.columns) == width)):
            raise ValueError("the learner does not have the configuration's features")
        if (config.scorer.kind == "frozen", config.scorer.kind == "neural") != (bool(self.networks), bool(self.reader)):
            raise ValueError("the networks do not fit the scorer")
        if not self.modules:
            raise ValueError("there is no language module")
