"""The reader that training starts from: a model's, or one that knows nothing."""

import numpy as np

from ubiu_proj.base.errors import UsageError
from ubiu_proj.configuration.settings import Scoring
from ubiu_proj.encoding.checkpoint import pin
from ubiu_proj.encoding.vocabulary import load_vocabulary
from ubiu_proj.reader import network
from ubiu_proj.reader.stored import Labels, StoredReader, Weights, shipped_labels
from ubiu_proj.store.bundled import model_path
from ubiu_proj.store.model import Model
from ubiu_proj.store.model_file import load_model

#: Most words are no mention.
_MENTION_BIAS = -3.0


def start_model(settings: Scoring) -> Model | None:
    """None where training starts from nothing, as it must with another encoder than the model's."""
    if settings.start_from == "none":
        return None
    start = load_model(model_path(settings.start_from))
    if start.reader is None:
        raise UsageError(
            f"{settings.start_from} has no reader to go on from; give --from accurate, or a model trained from it"
        )
    is_chosen = (settings.encoder, settings.layers) != (Scoring().encoder, Scoring().layers)
    if is_chosen and (settings.encoder, settings.layers) != (start.reader.encoder.name, start.reader.encoder.layers):
        chosen, trained = pin(settings.encoder, settings.layers), start.reader.encoder
        if (chosen.digest, chosen.layers) != (trained.digest, trained.layers):
            raise UsageError(f"{settings.start_from} was trained with another encoder; add --from none")
        start.reader.encoder = chosen
    return start


def new_reader(settings: Scoring) -> StoredReader:
    checkpoint, labels = pin(settings.encoder, settings.layers), shipped_labels()
    width = load_vocabulary(checkpoint).places.shape[1]
    return StoredReader(checkpoint, {}, _random_weights(width, settings.size, labels), labels)


def _random_weights(width: int, size: int, labels: Labels) -> Weights:
    rng, slots, fine = np.random.default_rng(0), len(network.Slot), network.FINE
    outputs_and_inputs = {
        "bounds": (2, width),
        "word": (2 * size, 2 * width),
        "tags": (sum(labels.tag_sizes), size),
        "arcs": (4 * network.ARC, size),
        "relation": (len(labels.relations), 3 * network.ARC),
        "is_mention": (slots, size),
        "mention.2": (size, size),
        "kind": (len(labels.types), size),
        "edge_keys": (2 * network.EDGE, size),
        "edge_queries": (2 * network.EDGE, size),
        "coarse": (2 * network.COARSE, size),
        "slopes": (5, size),
        "fine": (4 * fine, size),
        "product": (fine, fine),
        "pair_features": (fine, network.PAIR_FEATURES),
        "pair.2": (fine // 2, fine),
        "pair.4": (1, fine // 2),
    }
    weights = {
        "shared": np.zeros(2 * size),
        "scheme": np.zeros((1, size)),
        "slot": rng.normal(0, 0.5, (slots, size)),
        "arc_bias": np.zeros(2 * network.ARC_REACH + 1),
        "start_bias": np.zeros(network.START_REACH + 1),
        "end_bias": np.zeros(network.END_REACH + 1),
    }
    for name, (outputs, inputs) in outputs_and_inputs.items():
        weights[f"{name}.weight"] = rng.uniform(-1, 1, (outputs, inputs)) / inputs**0.5
        weights[f"{name}.bias"] = np.full(outputs, _MENTION_BIAS * (name == "is_mention"))
    return {name: values.astype(np.float16) for name, values in weights.items()}
