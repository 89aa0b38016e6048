"""An edit's confidence."""

from ubiu_proj.output.findings import Findings
from ubiu_proj.resolve.loading import load_resolver

from .marked import found, needs_parsers, rewritten


@needs_parsers
def test_a_models_weights_replace_the_shipped_ones():
    findings = Findings(found("{1 Maria} fed {1 her} cat.").surface, tables={"rewriting pronouns": {"bias": 0.0}})
    assert {proposal.edit.confidence for proposal in findings.proposals} == {0.5}


@needs_parsers
def test_confidence_follows_the_weakest_link_anywhere_on_the_path():
    last = [
        rewritten(f"{{1 Maria}} left. {{1@{first} She}} came. {{1@{second} She}} sat.", min_confidence=0).edits[-1]
        for first, second in ((0.95, 0.95), (0.95, 0.6), (0.3, 0.95))
    ]
    assert last[0].confidence > last[1].confidence > last[2].confidence and last[0].sources == ((0, 5),)


@needs_parsers
def test_confidence_counts_every_way_to_the_name():
    surface = found("{1 Maria} met {2 Ann}. {1@.7 She} sat.").surface
    pronoun = surface.document.entities[0].mentions[1].head
    sure, unsure = (Findings(surface, {pronoun: chance}).proposals[0].edit.confidence for chance in (1, 0.7))
    assert sure > unsure


@needs_parsers
def test_each_linked_mention_of_a_batch_has_its_support():
    texts = ["Maria bought a lamp. She put it on her desk.", "It rained.", "The dog barked. The dog ran off."]
    resolution = load_resolver("fast", "en").run([found(text).document for text in texts])
    supports = [(each.support, each.document.entities) for each in Findings.of(resolution)]
    for support, entities in supports:
        assert support.keys() == {m.head for entity in entities for m in entity.mentions if m.antecedent}
        assert all(0 < chance < 1.001 for chance in support.values())
    assert supports[0][0] and supports[2][0]
