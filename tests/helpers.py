"""Small documents for tests."""

from ubiu_proj.formats import ONE_DOCUMENT, WRITERS, conllu
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.module import load_language
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document, Entity, Mention, sort_entities

from .needs import REPOSITORY

TRAIN, STORY = (REPOSITORY / "examples" / name for name in ("train.conllu", "story.conllu"))
CORPUS_FORMATS = [format for format in WRITERS if format not in ONE_DOCUMENT]
PHRASE = "1\tAnn\t_\tPROPN\t_\t_\t2\tnsubj\t_\t{}\n2\tleft\t_\tVERB\t_\t_\t0\troot\t_\t{}\n"


def parse(text):
    return conllu.parse(RawDocument("conllu", "test.conllu", 1, text))


def sketch(*sentences):
    """Each word is form/UPOS/head/relation, then optionally /FEATS, /MISC and /XPOS."""
    lines = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            form, upos, head, relation, feats, misc, xpos = [*word.split("/"), "_", "_", "_"][:7]
            lines.append("\t".join([str(number), form, "_", upos, xpos, feats, head, relation, "_", misc]))
        lines.append("")
    return parse("\n".join(lines))


def text_of(document, lang="ud"):
    return Batch([document], [load_language(lang)])


def with_chains(document, *chains):
    """A mention is a node, or (first, last)."""
    spans = [[tuple(range(m[0], m[1] + 1)) if isinstance(m, tuple) else (m,) for m in chain] for chain in chains]
    return document.with_entities(sort_entities(Entity([Mention(w, document.head_of(w)) for w in c]) for c in spans))


def chains_of(document):
    return sorted([mention.words for mention in entity.mentions] for entity in document.entities)


def worded_chains(document):
    return [[document.words_of(m) for m in entity.mentions] for entity in document.entities if len(entity.mentions) > 1]


def random_document(rng, name="random"):
    """Random trees over awkward words, with random chains that are well nested."""
    document, chains = Document(name), {}
    for _ in range(rng.randint(1, 4)):
        forms = rng.choices(["a", "b c", "(", ")", "|", "-", "_", "#", "é", "😀", "1.5", "x=y"], k=rng.randint(1, 8))
        speaker = rng.choice(["Ann Lee", "a|b", "(x)-y_z", "50%"])
        sentence = document.add_sentence(forms, [f"# speaker = {speaker}"])
        nodes = range(sentence.start, sentence.end)
        document.parent[sentence.start :] = [-1, *(rng.randrange(sentence.start, node) for node in nodes[1:])]
        document.deprel[sentence.start :] = ["root", *["dep"] * (len(nodes) - 1)]
        spans = set()
        for first, last in (sorted(rng.choices(nodes, k=2)) for _ in range(rng.randint(0, 5))):
            if not any(a < first <= b < last or first < a <= last < b for a, b in spans):
                spans.add((first, last))
        for span in sorted(spans):
            chains.setdefault(rng.randrange(4), []).append(span)
    return with_chains(document, *chains.values())
