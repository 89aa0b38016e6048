"""What such a model stores of its networks."""

from dataclasses import dataclass

from ubiu_proj.base.columns import Array
from ubiu_proj.encoding.checkpoint import Checkpoint

Weights = dict[str, Array]


@dataclass
class Network:
    #: The `feature=value` behind each row of the weights that read features.
    vocabulary: list[str]
    #: One set of weights for each fold, trained without it. Their scores are averaged.
    members: list[Weights]


@dataclass
class Networks:
    encoder: Checkpoint
    #: The mean and the deviation of each of the encoder's dimensions.
    centre: Array
    spread: Array
    mentions: Network
    pairs: Network
    edges: Network
    #: (inputs, directions): from what the pair network makes of a mention to its part of the memory's key.
    key_centre: Array
    key_directions: Array
    #: The annotation schemes that training last saw. The first stands in for any other.
    schemes: list[str]
