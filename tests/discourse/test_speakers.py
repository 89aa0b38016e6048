import itertools

import numpy as np
import pytest

import ubiu_proj
from ubiu_proj.discourse.dialogue import Dialogue
from ubiu_proj.discourse.relinking import Revision, Rule
from ubiu_proj.discourse.turn_taking import marginals
from ubiu_proj.discourse.walks import Options, Walker
from ubiu_proj.discourse.weights import Weights, shipped_tables
from ubiu_proj.language.module import load_language
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.trees import depths

from .stories import chains, in_language, needs_english, parsed, revised


@pytest.mark.parametrize(
    ("lang", "text", "merged", "expected"),
    [
        in_language("en", "‘I am late,’ said Tom.\n\n‘I am lost,’ said Alice.", "I", ["I Tom", "I Alice"]),
        in_language("en", 'Tom said: "I know you."\n\nAlice said: "I doubt it."', "I you", ["Tom I", "you Alice I"]),
        in_language(
            "en",
            "“I sing,” said Tom.\n\n“I paint,” said Alice.\n\n“Do you sell much?”\n\n“My work is for me.”",
            "I",
            ["I Tom", "I Alice you My me"],
        ),
        in_language("en", "“I am late.”\n\n“So am I.”\n\n“I know.”", "I", ["I I"]),
        in_language(
            "en", "Tom waved.\n\n“I see you,” said Tom.\n\n“Good,” I said.", "Tom I you", ["Tom I Tom", "you I"]
        ),
        in_language(
            "de",
            "„Ich friere“, sagte Anna.\n\n„Ich wärme dich“, sagte Paul.",
            "Ich dich",
            ["Ich Anna dich", "Ich Paul"],
        ),
        in_language(
            "fr", "— Je pars, dit Marie.\n\n— Je vous attends, dit Paul.", "Je vous", ["Je Marie vous", "Je Paul"]
        ),
        in_language("es", "—Tengo frío —dijo Ana—. Es mi culpa.\n\n—Yo tengo calor —dijo Pedro.", "_ mi Yo", None),
        in_language("en", "Thank you, Mr. Lind. Your coat is ready.", "", ["you Lind Your"]),
        in_language("nl", "‘Ik ga,’ zei Anna.\n\n‘Ik blijf,’ zei Piet.", "Ik", ["Ik Anna", "Ik Piet"]),
    ],
)
def test_i_and_you_follow_the_speakers(lang, text, merged, expected):
    found = chains(revised(parsed(text, lang), merged, lang))
    if expected is None:  # parsers differ in the zeros that they give
        assert "Yo Pedro" in found and any("Ana" in chain and "mi" in chain for chain in found)
    else:
        assert found == expected


def with_speakers(lines):
    document = parsed("\n\n".join(text for _, text in lines))
    speakers, name = iter(lines), ""
    for sentence in document.sentences:
        name = next(speakers)[0] if sentence.comment("newpar") is not None else name
        sentence.comments = [*sentence.comments, f"# speaker = {name}"]
    return document


@needs_english
def test_labelled_speakers():
    lines = [("Marla", "I bought it."), ("Hugo", "I booked it."), ("Marla", "Did you pay?"), ("Hugo", "My bank did.")]
    entities = revised(with_speakers(lines), "I you My")
    assert chains(entities) == ["I you My"]
    assert entities.entity[0] == 0 and entities.antecedent[2] == -1


@needs_english
def test_a_you_that_means_anyone_is_left_alone():
    lecture = "If you heat the water for long enough in an open pot, you get steam, and then the pot is dry"
    lecture += " in the end, as any cook knows well."
    assert chains(revised(with_speakers([("Ann", "I wonder."), ("Bob", lecture)]), "you")) == ["you you"]


@needs_english
def test_a_new_link_has_a_reason_and_a_confidence():
    entities = revised(parsed("“I am late,” said Tom.\n\n“I am lost,” said Alice."), "I")
    assert sorted(entities.reason.values()) == [Rule.SPEAKER.value] * 2
    assert all(0.8 < entities.confidence[row] <= 1 and entities.antecedent[row] == row + 1 for row in entities.reason)


@pytest.mark.parametrize("seed", range(5))
def test_marginals_equal_a_sum_over_all_paths(seed):
    rng = np.random.default_rng(seed)
    fit, moves = rng.random((4, 3)), rng.random((4, 3))
    chance, made = np.zeros((4, 3)), np.zeros((4, 3))
    for other, *path in itertools.product(range(3), repeat=5):
        weight, steps = fit[range(4), path].prod() * (other != path[0]), []
        for last, speaker in itertools.pairwise(path):
            steps.append(0 if speaker == last else 1 if speaker == other else 2)
            other = other if speaker == last else last
        weight *= moves[range(1, 4), steps].prod()
        chance[range(4), path] += weight
        made[range(1, 4), steps] += weight
    total = chance[0].sum()
    # A shorter conversation beside it changes nothing.
    alone = marginals(fit[:2], moves[:2], np.zeros(2))
    found = marginals(np.vstack([fit[:2], fit]), np.vstack([moves[:2], moves]), np.repeat([0, 1], [2, 4]))
    assert np.allclose(found.states[2:].sum(2), chance / total) and np.allclose(found.moves[2:], made / total)
    assert found.log_sum - alone.log_sum == pytest.approx(np.log(total))


@pytest.mark.parametrize("seed", range(50))
def test_links_stay_a_forest_within_each_entity(seed):
    rng, size = np.random.default_rng(seed), 12
    antecedent = rng.integers(-1, np.arange(size))
    entities = Entities(None, np.zeros(size, int), np.ones(size, bool), antecedent, np.ones(size))
    label = rng.integers(20, 24, size)
    revision = Revision(entities, Weights(shipped_tables("fast")))
    revision.merge(Rule.CALLED, label, witness=rng.integers(-1, size, size))
    revision.finish()
    linked = entities.antecedent >= 0
    assert ((label[:, None] == label) == (entities.entity[:, None] == entities.entity)).all()
    assert (label[entities.antecedent] == label)[linked].all() and depths(entities.antecedent)[1].all()
    assert linked[list(entities.reason)].all()


def test_a_walk_weighs_all_candidates_and_avoids_the_other_sex():
    # Ann, Bob, Carl, and then he, who is linked to Ann, and his, which is linked to he.
    options = Options(np.array([3, 3, 3, 4]), np.array([0, 1, 2, 3]), np.array([0.4, 0.4, 0.1, 0.9]))
    sex, label = np.array([-1, 1, 1, 1, 1]), np.array([0, 1, 2, -1, -1])
    walker = Walker(np.array([-1, -1, -1, 0, 3]), options, sex)
    assert walker.walk(label).to(np.array([[4]]), np.arange(3)) == pytest.approx(np.array([[0.5, 0.4, 0.1]]))
    assert walker.walk(label, sex[:3]).to(np.array([[4]]), np.arange(3)) == pytest.approx(np.array([[0, 0.8, 0.2]]))
    assert walker.walk(label, sex[:3]).likeliest(5).tolist() == [-1, -1, -1, 1, 1]


@needs_english
@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("“It is late,” Mary heard him say.", "him"),
        ("Lucy rose to her feet, exclaiming: “It is late!”", "Lucy"),
        ("“It is late,” beamed Tom.", "Tom"),
        ("“It is late.” Tom opened the door.", None),
    ],
)
def test_tags(text, tag):
    document = parsed(text)
    (node,) = Dialogue(Batch([document], [load_language("en")]), Weights(shipped_tables("fast"))).tag
    assert (document.form[node] if node >= 0 else None) == tag


@needs_english
def test_a_document_gets_the_same_chains_beside_others():
    texts = ['Ri spoke for North Korea. "It is late," he said.', '"I know you," said Tom Reed. "Do you?" asked Ri.']
    model = ubiu_proj.load("fast", lang="en")
    assert [repr(result) for result in model.stream(texts)] == [repr(model.resolve(text)) for text in texts]


@needs_english
def test_quotations_at_a_documents_edge_do_not_depend_on_its_neighbours():
    texts = ['"I am late," Tom said.', 'Ann sat down. She said: "I know."', "'I will go, he said", "'Do,' Bob said."]
    model, documents = ubiu_proj.load("fast", lang="en"), list(map(parsed, texts))
    together = [result.to_dict() for result in model.stream(documents)]
    assert together == [model.resolve(document).to_dict() for document in documents]
