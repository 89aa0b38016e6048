"""Names in the place of pronouns."""

import pytest

from ubiu_proj.language.module import load_language
from ubiu_proj.output.findings import Findings
from ubiu_proj.parsing.restoring import Zero, with_zeros
from ubiu_proj.rewriting.settings import RewriteSettings
from ubiu_proj.text.surface import Surface

from ..helpers import sketch, with_chains
from .marked import found, needs_parsers, rewritten


@needs_parsers
@pytest.mark.parametrize(
    ("marked", "ending"),
    [
        ("Sarah borrowed {1 an old bicycle}. We rode {1 it} home.", "We rode the bicycle home."),
        ("{1 The dogs} ran. {1 Their} tails wagged.", "The dogs' tails wagged."),
        ("{1 The children} ran. I fed {1 them} at {1 their} school.", "I fed the children at the children's school."),
        ("{1 Maria} bought a lamp. The lamp is {1 hers}.", "The lamp is Maria's."),
        ("{1 Poor Alice} sat down. {1 She} closed {1 her} eyes.", "Alice closed Alice's eyes."),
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
        ("{1 Tom} left. {1 He}'s tired. {1 He}'s never been here.", "Tom is tired. Tom has never been here."),
        ("{1 Tom} left. {1 He}'s eaten.", "Tom's eaten."),
        ("We like {1 McDonald's}. {1 Its} prices are low.", "McDonald's prices are low."),
        ("We met {1 residents of Leeds}. We like {1 their} town.", "We like their [residents of Leeds] town."),
        ("{1 Technology} is a tool. We fear technology, and we need {1 it}.", "and we need technology."),
        ("We read {1 our Constitution}. We trust {1 it}.", "We trust the Constitution."),
        ("{1 Ann Reed} left. {1 She} said {1 she} was ill.", "Ann Reed said she was ill."),
        ("{1 Ann} left. Tom said {1 she} was ill.", "Tom said Ann was ill."),
        ("{1 Ann Reed} left.\n\n{1 Ann} smiled when we thanked {1 her}.", "Ann Reed smiled when we thanked Ann."),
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
        ("We met {1 the band}. {1 They} are loud.", "They [the band] are loud."),
        ("We met {1 Ohio Sen. Ada Okafor}. We thanked {1 her}.", "We thanked Ada Okafor."),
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
        "{1 Ann Reed} said {1 she} expects a profit.",
        "{1 Acme} cut its prices and said that {1 it} would grow.",
        "{1 Victoria} came. We bowed to {1 Her} Majesty.",
    ],
)
def test_what_stays(marked):
    assert rewritten(marked).edits == []


@needs_parsers
@pytest.mark.parametrize(
    ("lang", "marked", "ending"),
    [
        ("de", "{1 Maria} kam. {1 Sie} lachte. {1 Ihr} Bruder ging.", "Maria lachte. Marias Bruder ging."),
        ("de", "{1 Ein Mann} kam. {1 Er} lachte. Wir sahen {1 ihn}.", "Der Mann lachte. Wir sahen ihn [ein Mann]."),
        ("de", "{1 Maria} kam. Das ist das Haus {1 ihres} Vaters.", "das Haus ihres [Maria] Vaters."),
        ("de", "{1 Herr Vogel} kam. Wir sahen {1 ihn}.", "Wir sahen ihn [Herr Vogel]."),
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


@pytest.mark.parametrize(
    ("sentence", "node", "expected"),
    [
        ("sua/DET/2/det/PronType=Prs casa/NOUN/0/root", 0, ["sua [Pedro]"]),
        ("minha/DET/2/det/PronType=Prs casa/NOUN/0/root", 0, []),
        ("свою/DET/2/det/Poss=Yes|Reflex=Yes книгу/NOUN/0/root", 0, []),
        ("自己/PRON/2/nmod 书/NOUN/0/root", 0, []),
        ("han/PRON/0/root som/PRON/3/nsubj kom/VERB/1/acl:relcl", 1, []),
    ],
)
def test_which_pronouns_get_brackets(sentence, node, expected):
    document = with_chains(sketch("Pedro/PROPN/0/root", sentence), [0, 1 + node])
    assert [proposal.edit.text for proposal in Findings(Surface(document, load_language("ud"))).proposals] == expected


def test_her_as_an_object_is_no_possessive_whatever_its_features():
    document = with_chains(sketch("Ann/PROPN/0/root", "ask/VERB/0/root her/PRON/1/obj/Poss=Yes"), [0, 2])
    assert Findings(Surface(document, load_language("en"))).proposals[0].edit.text == "Ann"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Ana/PROPN/0/root o/DET/1/dep que/PRON/4/obj/PronType=Rel fez/VERB/2/acl", "Ana o que [Ana] fez"),
        ("Ana/PROPN/4/dep ,/PUNCT/4/punct é/AUX/5/cop uma/DET/5/det santa/NOUN/0/root", "Ana , [Ana] é uma santa"),
        ("Ana/PROPN/2/nsubj veio/VERB/0/root ;/PUNCT/4/punct riu/VERB/2/parataxis", "Ana veio ; [Ana] riu"),
        ("Ana/PROPN/2/nsubj veio/VERB/0/root e/CCONJ/4/cc riu/VERB/2/conj", "Ana veio e riu"),
        ("Ana/PROPN/2/nsubj disse/VERB/0/root que/SCONJ/4/mark riu/VERB/2/ccomp", "Ana disse que [Ana] riu"),
    ],
)
def test_where_a_dropped_subject_gets_its_name(sentence, expected):
    last = len(sentence.split()) - 1
    document = with_chains(with_zeros(sketch(sentence), {last: [Zero(last, "nsubj")]}), [0, last])
    assert Findings(Surface(document, load_language("ud"))).rewrite(RewriteSettings()).text.strip() == expected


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
