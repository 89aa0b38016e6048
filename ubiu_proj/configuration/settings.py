"""A configuration: the settings of the one pipeline. docs/configuration.md explains each key."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from ubiu_proj.base.errors import UsageError
from ubiu_proj.configuration.learner import VECTOR_METRICS, Options, Section

Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=20)]


class Scoring(Section, frozen=True):
    #: What scores mentions, pairs and spans before the memory votes.
    kind: Literal["none", "trees", "neural", "frozen"] = "none"
    #: For the reader: a Hugging Face name or a folder, and how many of its layers read the text.
    encoder: str = "FacebookAI/xlm-roberta-base"
    layers: Annotated[int, Meta(ge=1, le=48)] = 8
    #: The model that training goes on from: a bundled name, a file, or none.
    start_from: str = "none"
    epochs: Annotated[int, Meta(ge=0, le=1000)] = 8
    #: The configuration of the trees that are grown to advise the reader, or none.
    adviser: str = "none"
    #: Whether training changes the encoder too, and not only the network on top of it.
    tune_encoder: bool = False
    #: The learning rates of the network and of the encoder, and the subwords of one step and of one stretch in it.
    rate: Share = 1e-3
    encoder_rate: Share = 2e-4
    step_size: Annotated[int, Meta(ge=64, le=1_000_000)] = 2048
    stretch: Annotated[int, Meta(ge=16, le=20_000)] = 1536
    #: The share of the subwords that are masked when the encoder is tuned.
    masked: Annotated[float, Meta(ge=0, le=0.5)] = 0.0
    #: For a network that starts from nothing: the size of its vectors.
    size: Annotated[int, Meta(ge=32, le=4096)] = 384
    #: For `frozen`, which is what `neural` meant in a model of format 2: what each network sees besides the vectors.
    head_features: tuple[str, ...] = ()
    mention_features: tuple[str, ...] = ()
    pair_features: tuple[str, ...] = ()
    edge_features: tuple[str, ...] = ()


class Markables(Section, frozen=True):
    #: The flag of the language module that finds heads.
    heads: str = "head"
    #: With features, a classifier chooses among the heads, and coordinations are proposed too.
    features: tuple[str, ...] = ()
    #: Heads that are less likely than this to be in a chain are not paired.
    min_chance: Share = 0.03
    #: With features, span edges are learned. Without, a span is its head's dependency yield.
    span_features: tuple[str, ...] = ()


class Source(Section, frozen=True):
    """The nearest `count` earlier mentions that pass the conditions."""

    count: Annotated[int, Meta(ge=1, le=1000)] = 200
    #: How many sentences to look back; -1 for any.
    sentences: int = -1
    #: Yes-or-no mention features, joined by & and negated by !.
    anaphor: str = ""
    antecedent: str = ""
    #: A mention feature that both must share.
    same: str = ""
    #: Take the most alike in meaning, not the nearest.
    similar: bool = False


class Pairing(Section, frozen=True):
    #: Every mention of this sentence and of so many before it is a candidate; -1 for none.
    window: int = 2
    sources: tuple[Source, ...] = ()
    #: Add the mentions that syntax or a quotation ties to the anaphor, and those that share a name with it.
    related: bool = False
    #: Train on all pairs, or on Soon's: back to the closest true antecedent.
    training_pairs: Literal["all", "soon"] = "all"


class Boosting(Section, frozen=True):
    """The trees that prune candidates and give the memory its scores."""

    first_pass: tuple[str, ...] = ()
    #: What the second pass sees besides the first pass's features.
    second_pass: tuple[str, ...] = ()
    #: The least chance in the first pass for reaching the second, and in the second for reaching the memory.
    prune_below: Share = 0.004
    vote_above: Share = 0.05
    folds: Annotated[int, Meta(ge=2, le=20)] = 3
    #: Scales the number of trees.
    effort: Annotated[float, Meta(ge=0.01, le=20)] = 1.0


class Learner(Options, frozen=True):
    kind: Literal["memory", "vectors", "svm"] = "memory"
    features: tuple[str, ...] = ()
    #: Without words, no feature holds a word's form or lemma, and the model suits any language.
    words: bool = True
    #: The most examples that the memory keeps; 0 for all.
    capacity: Annotated[int, Meta(ge=0, le=10**9)] = 0
    #: With vectors, k is lowered to this share of a small memory.
    k_share: Share = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind == "vectors" and self.metric not in VECTOR_METRICS:
            raise UsageError(f"learner.metric is '{self.metric}'; choose from {', '.join(VECTOR_METRICS)}")
        if self.weights and len(self.weights) != len(self.features):
            raise UsageError(f"learner.weights needs one number for each of the {len(self.features)} features, or none")


class Linking(Section, frozen=True):
    #: Among the accepted candidates, the most confident or the closest.
    choose: Literal["best", "closest"] = "best"
    #: Accept what the learner labels coreferent, or what passes thresholds that training tunes.
    accept: Literal["label", "tuned"] = "label"
    #: Give a pronoun with no antecedent the closest subject, or else the least confident rejection.
    pronoun_fallback: bool = False
    #: Keep a coordination apart from its first conjunct and a noun object from its subject. Join a repeated name to
    #: its last mention whenever that pair wins its vote.
    constraints: bool = False
    #: Hold whole entities to sex, number and animacy, and keep bound pronouns, contrasts and different names apart.
    #: Link a pronoun to a name that follows it, and a plural one to people who were named apart.
    grammar: bool = False
    #: From this share of the vote on, a link overrules what word lists say of a name or a noun. Above 1, none does.
    overrule: Annotated[float, Meta(ge=0, le=2)] = 2.0
    #: Decide over the whole document which names are one character.
    characters: bool = False
    #: Let the first and second person follow the speaker and the addressee.
    speakers: bool = False
    #: Write unlinked mentions: always, never, or as the training corpus does.
    singletons: Literal["always", "never", "learned"] = "always"


class Projection(Section, frozen=True):
    #: In Setting 2, weigh the English chains against the source side's own evidence. Else just carry them back.
    combine: bool = True
    #: How far the English chains move a link's log-odds: between nouns and names, and with a pronoun.
    english_weight: Weight = 0.5
    pronoun_weight: Weight = 0.2
    #: The same for the chains of an annotated English corpus.
    gold_weight: Weight = 4.0
    #: The least score for a link from a pronoun, a name and a noun.
    thresholds: tuple[float, ...] = (0.1, 0.3, 0.5)

    def __post_init__(self) -> None:
        if len(self.thresholds) != 3:
            raise UsageError("projection.thresholds needs three numbers: for pronouns, names and nouns")


class Config(Section, frozen=True):
    name: str = ""
    scorer: Scoring = Scoring()
    markables: Markables = Markables()
    pairing: Pairing = Pairing()
    helper: Boosting = Boosting()
    learner: Learner = Learner()
    linking: Linking = Linking()
    projection: Projection = Projection()

    def __post_init__(self) -> None:
        if not self.learner.features:
            raise UsageError("learner.features is empty; list at least one feature")
        if self.scorer.kind == "none" and (
            self.markables.features or self.markables.span_features or self.helper.first_pass
        ):
            raise UsageError(
                "scorer.kind is 'none', so nothing would read the features of markables and helper; set it to trees"
            )
        if self.learner.kind == "vectors" and self.scorer.kind not in ("neural", "frozen"):
            raise UsageError("learner.kind is 'vectors', which needs scorer.kind = 'neural'")

    def as_dict(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)
