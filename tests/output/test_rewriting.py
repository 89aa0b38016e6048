"""The rewriter on chains that the tests set, so that no model's close call matters."""

import random
import re
from itertools import pairwise

import pytest

from ubiu_proj.base.errors import UsageError
from ubiu_proj.language.module import load_language
from ubiu_proj.output.findings import Findings
from ubiu_proj.rewriting.edits import Edit
from ubiu_proj.rewriting.referents import Referent
from ubiu_proj.rewriting.rewriter import Rewrite
from ubiu_proj.rewriting.settings import RewriteSettings, parse_chunking
from ubiu_proj.text.document import Entity, Mention, sort_entities
from ubiu_proj.text.surface import Surface

from ..helpers import sketch, with_chains
from ..needs import needs_module

needs_parsers = needs_module("spacy", *(load_language(code).spacy[0] for code in ("en", "de", "fr", "nl", "es")))
MARK = re.compile(r"\{(\d)(?:=(\d+))?(?:@([.\d]+))? |\}")


def found(marked, lang="en"):
    """`{1 Ann}` is a mention of entity 1, `{1@.4 she}` has a weak link to the one before, `{3=12 they}` has parts."""
    from ubiu_proj.parsing.spacy_parser import parse_text

    language, text = load_language(lang), MARK.sub("", marked)
    document, entities, opened, removed = parse_text(text, "text", language), {}, [], 0
    for mark in MARK.finditer(marked):
        place, removed = mark.start() - removed, removed + len(mark[0])
        if mark[1]:
            opened.append((place, *mark.groups()))
            continue
        start, label, parts, confidence = opened.pop()
        inside = [n for n, (a, b) in enumerate(document.offsets) if start <= a < b <= place]
        words = tuple(inside) or (next(n for n, (a, b) in enumerate(document.offsets) if start <= a == b),)
        entity, mention = entities.setdefault(label, Entity([])), Mention(words, document.head_of(words))
        if entity.mentions or parts:
            mention.antecedent, mention.confidence = [None, *entity.mentions][-1], float(confidence or 0.95)
        entity.mentions.append(mention)
        entity.parts += [entities[part] for part in parts or ""]
    return Findings(Surface(document.with_entities(sort_entities(entities.values())), language))


def rewritten(marked, lang="en", **settings):
    return found(marked, lang).rewrite(RewriteSettings(**settings))


@needs_parsers
@pytest.mark.parametrize(
    ("marked", "ending"),
    [
        ("Sarah borrowed {1 an old bicycle}. We rode {1 it} home.", "We rode the bicycle home."),
        ("{1 The dogs} ran. {1 Their} tails wagged.", "The dogs' tails wagged."),
        ("{1 The children} ran. I fed {1 them} at {1 their} school.", "I fed the children at the children's school."),
        ("{1 Maria} bought a lamp. The lamp is {1 hers}.", "The lamp is Maria's."),
        ("{1 Poor Alice} sat dwhole. {1 She} closed {1 her} eyes.", "Alice closed Alice's eyes."),
        ("{1 Ginger} forgot {1 her} coat.", "forgot Ginger's coat."),
        ("{1 Mrs. Bennet} left. We saw {1 her}.", "We saw Mrs. Bennet."),
        ("{1 Tom Reed, a baker from Leeds,} won. {1 He} smiled.", "won. Tom Reed smiled."),
        ("{1 A tall woman who lived next door} knocked. I let {1 her} in.", "I let the woman in."),
        ("{1 The Bank of England} met. We trust {1 it}.", "We trust the Bank of England."),
        ("{1 The former president} spoke. We cheered {1 him}.", "We cheered the former president."),
        ("I sold {1 the red car} and kept {2 the blue car}. I miss {1 it}.", "I miss the red car."),
        ("{1 Small dogs} bark. People fear {1 them}.", "People fear small dogs."),
        ("I adopted {1 two kittens}. I feed {1 them}.", "I feed the two kittens."),
        ("{1 Tom and Mary} came. We thanked {1 them}.", "We thanked Tom and Mary."),
        (
            "{1 Anna} met {2 Peter}. {3=12 They} ate. We paid {3 their} bill.",
            "Anna and Peter ate. We paid Anna and Peter's bill.",
        ),
        ("{1 Ann} saw {2 {1 her} brother}. {2 He} left.", "Ann's brother left."),
        ("{1 The dogs} ran. {1 They}'re fast, and {1 they}'ll win.", "The dogs are fast, and the dogs will win."),
        ("{1 Tom} left. {1 He}'d eaten. {1 He}'d like a lift.", "Tom had eaten. Tom would like a lift."),
        ("{1 Bergen} lies on the coast. {1 It} is a rainy city.", "Bergen is a rainy city."),
        ("{1 Martin} parked {2 a van}. {2 The van} is {1 his}.", "The van is Martin's."),
        ("{1 Ann} is {1 a doctor}. {1 She} left.", "Ann left."),
        ("{1 Maria} met {2 Tom}. {1 The doctor} smiled. {1 She} left.", "Maria left."),
        ("{1 The 20 ton crane} fell over. {1 It} blocked the road.", "The 20 ton crane blocked the road."),
        ("We test {1 several such filters}. We compare {1 their} speed.", "We compare the filters' speed."),
        ("We met {1 President Ada Okafor}. We thanked {1 her}.", "We thanked Ada Okafor."),
        ("We wrote {1 a tool called Marlin}. People like {1 it}.", "People like Marlin."),
        (
            "{1 Runaway Bull Gores Spanish Rancher}\n\n{1 A rancher} died on Monday. {1 He} was old.",
            "The rancher was old.",
        ),
        ("{1 Maria} came. {1@.1 The doctor} smiled. {1 She} left.", "The doctor left."),
        ("We saw {1 hundreds of churches}. Fire destroyed {1 them}.", "Fire destroyed the churches."),
        ("We met {1 the band}. {1 They} played all night.", "The band played all night."),
        ("We built {1 a steam engine}. {1 It} is a small engine.", "The steam engine is a small engine."),
        ('We met {1 John "Jack" Reed}. We thanked {1 him}.', "We thanked John Reed."),
        ("{1 SARAH} FOLDED {2 A MAP}. {2 IT} WAS IN {1 HER} POCKET.", "THE MAP WAS IN SARAH'S POCKET."),
        ("WE RODE TO {1 DANIEL}. {1 HE} WAVED.", "DANIEL WAVED."),
        ("{1 THE DOGS} RAN. {1 THEY}'RE FAST.\n\nWe fed {1 them}.", "THE DOGS ARE FAST.\n\nWe fed the dogs."),
        ("{1 Maria} left.\n\nWE ALL MISS {1 HER} NOW.", "WE ALL MISS MARIA NOW."),
        ("“I’m {1 Maria},” {1 she} said. {1 Her} dog barked.", "Maria’s dog barked."),
    ],
)
def test_english(marked, ending):
    assert rewritten(marked).text.endswith(ending)


@needs_parsers
@pytest.mark.parametrize(
    "marked",
    [
        "{1 No employee} may share {1 his} password.",
        "{1 Neither party} may assign {1 its} rights.",
        "{1 The union} called a strike. {1 It} is unclear whether talks will resume.",
        "{1 The import} fails. I think {1 it}'s the date parser.",
        "{1 The company} hired a clerk. {1 IT} will reset the password.",
        "We asked {1 IT} for help. {1 It} was slow.",
        "{1 Acme Ltd} will pay {2 Bolt Ltd} and confirm {2 its} address.",
        "{1 Maria} left. {1 They} came.",
        "{1 A student} called. {1 They} are late.",
        "{1 Ann} smiled. Tom gave {1 her} flowers.",
        "{1 The user} types {1 his} or {1 her} name.",
        "{1 Tom or Mary} will come. We expect {1 them}.",
        "“{1 My brother} is ill,” said Tom. Ann visited {1 him}.",
        "{1 Maria} left. {1@.2 She} came, and {1 she} sat, and {1 she} ate.",
        "The dogs barked as {1 Anna} met {2 Peter}. {3=12@.8 They} ate.",
        "{1 I} met {2 Peter}. {3=12 They} ate.",
        "{1 Peter} visited {2 Greece}. {3=12 They} ate.",
        "Tom saw {1 her brother}. {1 He} left.",
    ],
)
def test_what_stays(marked):
    assert rewritten(marked).edits == []


@needs_parsers
@pytest.mark.parametrize(
    ("marked", "ending"),
    [
        ("{1 Norvik Labs} makes sensors. {1 The company} grows.", "Norvik Labs grows."),
        ("{1 Bergen} is wet. We like {1 the city's} harbour.", "We like Bergen's harbour."),
        ("{1 Tom Reed} won. {1 The tall baker} smiled.", "The tall baker [Tom Reed] smiled."),
        ("{1 Tom Reed} won. {1 The baker} smiled.", "The baker [Tom Reed] smiled."),
        ("{1 Bergen} is wet. We like {1 the old city}.", "We like the old city [Bergen]."),
        ("{1 The Panthers} won. {1 The team} is happy.", "The team [the Panthers] is happy."),
        ("{1 Tom Reed} won. We thanked {1 Reed}.", "We thanked Tom Reed."),
        ("{1 Tom Reed} won. We thanked {1 Mr. Reed}.", "We thanked Mr. Tom Reed."),
        ("{1 Tom Reed} won. {1 Reed} smiled. {1 He} left.", "Tom Reed left."),
        ("{1 The European Union} met. We trust {1 the EU}.", "We trust the EU [the European Union]."),
        ("They signed {1 a peace treaty}. We read {1 the treaty}.", "We read the peace treaty."),
        ("He got {1 a pacemaker}. {1 The device} works.", "The device [a pacemaker] works."),
        ("{1 Ann} has a brother, {2 Tom}. We met {2 {1 her} brother}.", "We met Ann's brother [Tom]."),
        ("{1 Bergen} is wet. We like {1 the **city}**.", "We like the **city [Bergen]**."),
        ("{1 The Welsh Government} met. We trust {1 the Scottish government}.", "the Scottish government."),
        ("{1 Athens} is hot. We toured {1 Old Athens}. We left {1 Athens}.", "We left Athens."),
        ("{1 Bergen} is wet. Tourists find {1 a city} there.", "Tourists find a city there."),
        (
            "We plan {1 a merger between Acme and Bolt}. {1 This merger} is late.",
            "This merger between Acme and Bolt is late.",
        ),
        ("We wrote {1 two sorting tools}. {1 These} are slow.", "These [two sorting tools] are slow."),
        ("We saw {1 Bergen}. Ann lives {1 there}.", "Ann lives there [Bergen]."),
        ("Add the milk to {1 a bowl}. Stir {1 this} well.", "Stir this well."),
        ("They built {1 private schools}. We toured {1 the schools}.", "We toured the private schools."),
        ("We met {1 five princes}. {1 The princes} left.", "The princes left."),
        ("We saw {1 a wand shop}. Look at {1 this tea shop}.", "Look at this tea shop."),
        ("We saw {1 the media room}. We run {1 the room for the show}.", "We run the room for the show."),
        ("{1 The United Nations} met. We trust {1 NATO}.", "We trust NATO."),
        ("{1 The Labor Party} lost. We like {1 the Liberals}.", "We like the Liberals."),
        ("{1 The Hotel Industry}\n\nWe study {1 this industry}.", "We study this industry."),
        ("We toured {1 Northern Italy}. We were born in {1 Italy}.", "We were born in Italy."),
        ("{1 Tom Alfred Reed} won. We thanked {1 Tom Reed}.", "We thanked Tom Reed."),
        ("They signed {1 a deal on fishing rights}. We read {1 the deal}.", "We read the deal on fishing rights."),
        ("We crossed {1 the Bering Strait}. We fear {1 the narrow strait}.", "the narrow strait [the Bering Strait]."),
        ("{1 Tom Reed} won. “Well done, {1 Tom}!”", "“Well done, Tom!”"),
    ],
)
def test_descriptions_and_short_names(marked, ending):
    assert rewritten(marked, chunk=1).text.endswith(ending)


FIRM = (
    "{1 Acme Tools} hired {2 Tom Reed}. {1 The firm} paid {2 Reed}. {1 The firm} grew.\n\n{2 Reed} left. {2 He} slept."
)


@needs_parsers
@pytest.mark.parametrize(
    ("settings", "ending"),
    [
        ({}, "Acme Tools paid Reed. The firm grew.\n\nTom Reed left. Reed slept."),
        ({"pronouns_only": True}, "The firm paid Reed. The firm grew.\n\nReed left. Reed slept."),
        ({"chunk": 70}, "The firm paid Reed. The firm grew.\n\nTom Reed left. He slept."),
        ({"chunk": 1}, "Acme Tools paid Tom Reed. Acme Tools grew.\n\nTom Reed left. Tom Reed slept."),
    ],
)
def test_a_name_is_given_once_a_chunk(settings, ending):
    assert rewritten(FIRM, **settings).text.endswith(ending)


@needs_parsers
def test_a_chunk_lists_its_entities():
    first, second = rewritten(FIRM).chunks
    assert first.entities[0] == Referent("Acme Tools", "group", ("the firm",), ((0, 10), (27, 35), (47, 55)))
    assert second.entities == (Referent("Tom Reed", "person", ("Reed",), ((63, 67), (74, 76))),)


@needs_parsers
@pytest.mark.parametrize(
    ("lang", "marked", "ending"),
    [
        ("de", "{1 Maria} kam. {1 Sie} lachte. {1 Ihr} Bruder ging.", "Maria lachte. Marias Bruder ging."),
        ("de", "{1 Ein Mann} kam. {1 Er} lachte. Wir sahen {1 ihn}.", "Der Mann lachte. Wir sahen ihn [ein Mann]."),
        ("nl", "{1 Anna} kwam. Wij zagen {1 haar} broer.", "Wij zagen Anna's broer."),
        ("fr", "Voici {1 un avocat}. {1 Il} sourit. Marie {1 l'}a vu.", "L'avocat sourit. Marie l'a [un avocat] vu."),
        ("fr", "{1 Marie} arrive. Paul dit qu'{1 elle} dort.", "qu'elle [Marie] dort."),
        ("de", "{1 Unser Berater Osric Vane} kam. Wir sahen {1 ihn}.", "Wir sahen Osric Vane."),
        ("fr", "{1 Craig Halkett} joue.\n\nVoici le but d'{1 Halkett}.", "le but d'Halkett [Craig Halkett]."),
        ("es", "{1 Pedro} compró {2 un libro}. Después {1 }no {2 lo} leyó.", "[Pedro] no lo [un libro] leyó."),
    ],
)
def test_other_languages(lang, marked, ending):
    assert rewritten(marked, lang).text.endswith(ending)


@pytest.mark.parametrize(("verb", "edits"), [("Fin", 1), ("Inf", 0)])
def test_an_infinitive_gets_no_subject(verb, edits):
    document = with_chains(sketch("Pedro/PROPN/0/root", f"_/PRON/2/nsubj vivir/VERB/0/root/VerbForm={verb}"), [0, 1])
    assert len(Findings(Surface(document, load_language("ud"))).proposals) == edits


def test_a_module_without_patterns_gets_brackets_and_its_own_are_used(tmp_path):
    document = with_chains(sketch("Mari/PROPN/0/root", "ő/PRON/2/nsubj nevet/VERB/0/root"), [0, 1])
    (tmp_path / "xx.toml").write_text('[text]\nplain = "{name}!"\n')
    for lang, line in (("ud", "ő [Mari] nevet"), (str(tmp_path / "xx.toml"), "Mari! nevet")):
        assert Findings(Surface(document, load_language(lang))).rewrite(RewriteSettings()).text.endswith(line + "\n")


@pytest.mark.parametrize("words", ["他/PRON/2/nsubj", "他在/PRON/2/nsubj"])
def test_an_edit_covers_the_pronoun_alone_where_no_spaces_are_written(words):
    document = with_chains(sketch("王明/PROPN/0/root", f"{words}/_/SpaceAfter=No 工作/VERB/0/root"), [0, 1])
    (edit,) = Findings(Surface(document, load_language("ud"))).rewrite(RewriteSettings()).edits
    assert (edit.start, edit.end, edit.text) == (3, 4, "他[王明]")


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("сын/NOUN/0/root Ивана/PROPN/1/nmod", "сын Ивана"),
        ("gente/NOUN/0/root no/ADV/3/advmod armada/ADJ/1/amod", "gente no armada"),
        (
            "líderes/NOUN/0/root de/ADP/3/case Peru/PROPN/1/nmod e/CCONJ/5/cc Chile/PROPN/3/conj",
            "líderes de Peru e Chile",
        ),
        ("líderes/NOUN/0/root de/ADP/3/case Peru/PROPN/1/nmod e/CCONJ/5/cc outros/PRON/3/conj", "líderes"),
    ],
)
def test_a_name_is_no_misleading_piece_of_its_phrase(phrase, name):
    size = len(phrase.split())
    document = with_chains(sketch(phrase, "x/PRON/2/nsubj y/VERB/0/root"), [(0, size - 1), size])
    document.entities[0].type = "person"
    assert Findings(Surface(document, load_language("ud"))).proposals[0].edit.text == f"x [{name}]"


@needs_parsers
def test_a_models_weights_replace_the_shipped_ones():
    findings = Findings(found(STORY).surface, tables={"rewriting pronouns": {"bias": 0.0}})
    assert {proposal.edit.confidence for proposal in findings.proposals} == {0.5}


def test_a_name_stays_whole_where_the_tree_breaks_it():
    document = sketch("Acme/PROPN/3/nsubj Tools/PROPN/3/nsubj grew/VERB/0/root", "it/PRON/2/nsubj works/VERB/0/root")
    surface = Surface(with_chains(document, [(0, 1), 3]), load_language("en"))
    assert Findings(surface).proposals[0].edit.text == "Acme Tools"


def test_a_compound_that_would_lose_a_piece_gives_no_name():
    phrase = "text/NOUN/4/compound to/ADP/3/case speech/NOUN/1/obl tool/NOUN/0/root/Number=Sing"
    document = with_chains(sketch(phrase, "it/PRON/2/nsubj works/VERB/0/root"), [(0, 3), 4])
    assert Findings(Surface(document, load_language("en"))).proposals == []


def test_a_possessive_may_agree_with_what_is_owned():
    owned = "suas/DET/2/det/Gender=Fem|Number=Plur|Poss=Yes casas/NOUN/0/root"
    document = with_chains(sketch("Pedro/PROPN/0/root/Gender=Masc|Number=Sing", owned), [0, 1])
    assert "suas [Pedro] casas" in Findings(Surface(document, load_language("ud"))).rewrite(RewriteSettings()).text


@needs_parsers
def test_a_pronoun_that_is_linked_forward():
    findings = found("When {1 she} arrived, {1 Maria} waved.")
    pronoun, name = findings.document.entities[0].mentions
    pronoun.antecedent, pronoun.confidence, name.antecedent, name.confidence = name, 0.95, None, None
    assert findings.rewrite(RewriteSettings()).text == "When Maria arrived, Maria waved."
    assert findings.rewrite(RewriteSettings(only_distant=True)).edits == []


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
@pytest.mark.parametrize(
    ("marked", "type_"),
    [("{1 Marla} bought a lamp. {1 She} liked it.", "person"), ("{1 The dog} barked. {1 He} ate.", "animal")],
)
def test_a_type_trusts_nouns_then_pronouns_then_names(marked, type_):
    assert found(marked).summaries[0].type == type_


STORY = "{1 Maria} fed {1 her} cat. {1 She} sat, and {1 she} read. {1 She} slept. {1 She} woke."


@needs_parsers
def test_only_distant():
    assert (
        rewritten(STORY, only_distant=True).text
        == "Maria fed her cat. Maria sat, and she read. Maria slept. Maria woke."
    )


@needs_parsers
@pytest.mark.parametrize(
    ("chunk", "chunks"),
    [
        (45, ["Maria fed her cat. She sat, and she read. ", "Maria slept. She woke."]),
        (1, ["Maria fed her cat. ", "Maria sat, and she read. ", "Maria slept. ", "Maria woke."]),
        ([(19, 52), (42, 999)], ["Maria sat, and she read. Maria slept.", "Maria slept. She woke."]),
    ],
)
def test_each_chunk_names_the_entity(chunk, chunks):
    assert [each.text for each in rewritten(STORY, chunk=chunk).chunks] == chunks


@needs_parsers
def test_no_chunk_passes_its_size_and_together_they_are_the_text():
    findings = found(FIRM)
    for size in range(2, 90):
        whole = findings.rewrite(RewriteSettings(chunk=size))
        assert all(len(chunk.text) <= size and chunk.end - chunk.start <= size for chunk in whole.chunks)
        assert "".join(chunk.text for chunk in whole.chunks) == whole.text


@needs_parsers
@pytest.mark.parametrize("chunk", [None, 1, 36, 44])
def test_a_speakers_label_stays_with_its_turn(chunk):
    turns = ["[10:01] Ann: I sold the car.\n", "[10:02] Tom: You did well.\n", "[10:03] Ann: I know that."]
    assert [each.text for each in rewritten("".join(turns), chunk=chunk).chunks] == turns


def test_chunks_from_the_command_line():
    assert parse_chunking(["500"]) == 500 and parse_chunking(["0-5, 5:9", "9-12"]) == [(0, 5), (5, 9), (9, 12)]
    for bad in ("0", "9-5", "x", "5,6"):
        with pytest.raises(UsageError):
            RewriteSettings(chunk=parse_chunking([bad]))


@pytest.mark.parametrize("seed", range(20))
def test_offsets_map_both_ways(seed):
    rng = random.Random(seed)
    text, cuts = "".join(rng.sample("abcdefghijklmnopqrstuvwxyzé😀", 28)), sorted(rng.sample(range(29), 8))
    spans = [(start, rng.choice([start, end])) for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
    whole = Rewrite(text, [Edit(start, end, "#" * rng.randint(1, 5), 1, ()) for start, end in spans])
    for place, letter in enumerate(text):
        edit = next((edit for edit in whole.edits if edit.start <= place < edit.end), None)
        start, end = whole.to_rewritten(place, place + 1)
        assert whole.text[start:end] == edit.text if edit else whole.text[start:end].lstrip("#") == letter
        assert whole.to_original(start, end) == ((edit.start, edit.end) if edit else (place, place + 1))


WORDS = """the/DET/det/PronType=Art this/DET/det/PronType=Dem these/PRON/nsubj/PronType=Dem|Number=Plur it/PRON/obj/_
    her/PRON/nmod:poss/Poss=Yes Tom/PROPN/nsubj/_ Reed/PROPN/flat/_ UN/PROPN/appos/_ "/PUNCT/punct/_ "/PUNCT/punct/_
    lots/NOUN/obj/Number=Plur of/ADP/case/_ ships/NOUN/nmod/Number=Plur and/CCONJ/cc/_ ship/NOUN/conj/_"""


@pytest.mark.parametrize("lang", ["en", "de", "ud"])
def test_any_parse_and_chains_give_edits_in_order(lang):
    rng, language = random.Random(0), load_language(lang)

    def sentence():
        chosen = enumerate(word.split("/") for word in rng.choices(WORDS.split(), k=8))
        return " ".join(f"{w}/{upos}/{n and rng.randint(1, n)}/{rel}/{feats}" for n, (w, upos, rel, feats) in chosen)

    made = 0
    for _ in range(40):
        starts = rng.sample([start for start in range(48) if start % 8 < 6], 18)
        spans = [(start, start + rng.randint(0, 2)) for start in starts]
        document = with_chains(sketch(*(sentence() for _ in range(6))), *(sorted(spans[n::3]) for n in range(3)))
        edits = Findings(Surface(document, language)).rewrite(RewriteSettings(0, chunk=1)).edits
        assert all(before.end <= edit.start for before, edit in pairwise(edits))
        made += len(edits)
    assert made > 20
