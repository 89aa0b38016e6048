"""How far the student's answers are from the teacher's. Each part is a sum of Kullback-Leibler divergences."""

from dataclasses import fields

import torch
from torch.nn import functional

from ubiu_proj.reader.network import ARC_REACH, KEPT, NEVER, Places, Slot, pair_features
from ubiu_proj.training.reader.losses import RIVAL, SLOT_ORDER

#: Each part's weight. Syntax counts less than in training on labels, where few texts have any.
WEIGHTS = {
    "bounds": 0.7, "upos": 0.15, "features": 0.05, "arcs": 0.15, "relations": 0.15,
    "mentions": 2.0, "edges": 0.6, "types": 0.2, "coarse": 1.0, "entities": 4.0, "antecedents": 0.4,
}  # fmt: skip
#: The teacher is too sure of itself, and its lesser choices say much.
_TEMPERATURE = 1.5
#: How many mentions back an antecedent may be.
_REACH = 320


def disagreement(lesson, teacher, student, states, labels):
    """By part. `teacher` and `student` are networks, and `states` are the student's."""
    networks, both = (teacher, student), (lesson.states, states)
    readers = [(network, (own, lesson.ends, lesson.is_shared)) for network, own in zip(networks, both, strict=True)]
    parts = {"bounds": _binary(teacher.bounds(lesson.states), student.bounds(states))}
    parts |= _syntax([(n, n.syntax(*inputs)) for n, inputs in readers], lesson.places.sentence, labels)
    return parts | _reference([(n, n.in_scheme(n.reference(*inputs), lesson.scheme)) for n, inputs in readers], lesson)


def _syntax(readers, sentence, labels):
    """Here and below, `readers` are the teacher and the student, each with its vectors."""
    upos, *features = map(_choice, *(network.tags(vectors).split(labels.tag_sizes, 1) for network, vectors in readers))
    arcs = [network.arcs(vectors, sentence) for network, vectors in readers]
    parent = torch.arange(len(sentence)) + arcs[0].argmax(1) - ARC_REACH
    relations = _choice(*(network.relations(vectors, parent) for network, vectors in readers))
    return {"upos": upos, "features": sum(features), "arcs": _choice(*arcs), "relations": relations}


def _reference(readers, lesson):
    scores, order = [network.mention_scores(words) for network, words in readers], torch.as_tensor(SLOT_ORDER)
    anchor, place = torch.nonzero((torch.maximum(*scores) > RIVAL)[:, order]).T
    parts, slot = {"mentions": _binary(*scores)}, order[place]
    if not len(anchor):
        return parts
    chance = scores[0][anchor, slot].sigmoid()
    described = [(network, network.mentions(words, anchor, slot)) for network, words in readers]
    edges = (
        network.edges(mentions, words, lesson.places.sentence, anchor)
        for (network, words), (_, mentions) in zip(readers, described, strict=True)
    )
    parts["edges"] = sum(_choice(*side, chance * (slot <= Slot.COORDINATION)) for side in zip(*edges, strict=True))
    parts["types"] = _choice(*(network.types(mentions) for network, mentions in described), chance)
    places = Places(*(getattr(lesson.places, field.name)[anchor] for field in fields(Places)))
    return parts | _antecedents(described, places, lesson.stretch[anchor])


def _antecedents(readers, places, stretch):
    """What counts most is the entity that a mention joins, whichever of its mentions is chosen."""
    later = torch.arange(len(stretch))[:, None]
    wanted = later - torch.arange(1, _REACH + 1)
    earlier = wanted.clip(0)
    is_barred = (wanted < 0) | (stretch[earlier] != stretch[later]) | (places.word[earlier] == places.word[later])
    coarse = []
    for network, mentions in readers:
        asking, asked, slopes = network.coarse_sides(mentions)
        affinity = (asking @ asked.T).gather(1, earlier)
        coarse.append(network.coarse(affinity, slopes[:, None], places, later, earlier).masked_fill(is_barred, NEVER))
    kept = torch.maximum(*map(_log_shares, coarse))[:, 1:].topk(KEPT).indices
    candidates = earlier.gather(1, kept)
    pairs = later.expand_as(candidates).ravel(), candidates.ravel()
    features = pair_features(places, *pairs, torch)
    taught, learned = (
        _log_shares(scores.gather(1, kept) + network.fine(mentions, *pairs, features).view(kept.shape))
        for scores, (network, mentions) in zip(coarse, readers, strict=True)
    )
    entity = functional.pad(_entities(taught, candidates)[candidates], (1, 0), value=-1)
    apart = NEVER * (entity[:, :, None] != entity[:, None])

    def by_entity(log_shares):
        return (log_shares[:, None] + apart).logsumexp(2)

    roughly, goal = _log_shares(coarse[1]).gather(1, functional.pad(kept + 1, (1, 0))), by_entity(taught)
    gaps = {"coarse": goal - by_entity(roughly), "entities": goal - by_entity(learned), "antecedents": taught - learned}
    return {name: (taught.exp() * gap).sum() for name, gap in gaps.items()}


def _log_shares(scores):
    """With a first column for having no antecedent."""
    return functional.pad(scores / _TEMPERATURE, (1, 0)).log_softmax(1)


def _entities(log_shares, candidates):
    """By mention: the first of its chain, if each that is likelier than not to have an antecedent takes its best."""
    best = candidates.gather(1, log_shares[:, 1:].argmax(1, keepdim=True))[:, 0]
    first = torch.where(log_shares[:, 0].exp() < 1 / 2, best, torch.arange(len(best)))
    for _ in range(len(first).bit_length()):
        first = first[first]
    return first


def _choice(taught, learned, weight=1):
    taught, learned = ((scores / _TEMPERATURE).log_softmax(-1) for scores in (taught, learned))
    return ((taught.exp() * (taught - learned)).sum(-1) * weight).sum()


def _binary(taught, learned):
    return _choice(*(functional.pad(log_odds[..., None], (1, 0)) for log_odds in (taught, learned)))
