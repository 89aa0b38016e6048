"""Speed and memory of whole processes, on one core unless a row says otherwise."""

import re
import sys
from collections import Counter

from common import HERE, UBIU, WORK, Corpus, arguments, show, timed

from ubiu_proj.formats import read_corpus, write_documents

given = arguments(__doc__, ("peer", "training", "length", "streaming", "jobs", "interfaces"), xrenner=True)
gum, novels = Corpus(given.corpora / "en_gum"), Corpus(given.corpora / "fr_litbank")
OUT = WORK / "out.conllu"


def words_file(words, name="words"):
    """So many words of en_gum, from its start again when it runs out."""
    documents, chosen = [d.with_entities([]) for d in gum.read("train") + gum.read("dev")], []
    while words > 0:
        chosen.append(documents[len(chosen) % len(documents)])
        words -= len(chosen[-1])
    write_documents(chosen, WORK / f"{name}.conllu", "conllu")
    return WORK / f"{name}.conllu"


def resolve(path, *options, lang="en", cores=1):
    return timed([*UBIU, "resolve", path, "--lang", lang, "-o", OUT, *options], cores)


def peer():
    path, rows = words_file(200_000), []
    xrenner = [given.xrenner, HERE / "run_xrenner.py"]
    training = [*UBIU, "train", gum.path("train"), "--lang", "en", "-o", WORK / "timed.ubiu"]
    for name, (seconds, memory), data in (
        ("resolve 200,000 words", resolve(path), path),
        ("train on en_gum", timed(training), gum.path("train")),
    ):
        theirs = timed([*xrenner, data, WORK / "xrenner.jsonl"])[0] if given.xrenner else None
        rows.append([name, seconds, theirs, theirs and theirs / seconds, memory])
    show("Against xrenner resolving the same words", ["", "UBIU, s", "xrenner, s", "ratio", "UBIU, MB"], rows)


def training():
    """Each copy gets words of its own, so that it counts as new documents."""
    text, rows = gum.path("train").read_text("utf-8"), []
    for copies in (1, 10):
        marked = (
            re.sub(r"(?m)^(\d+\t)(\S+\t)(\S+\tNOUN)", rf"\g<1>{'x' * n}\g<2>{'x' * n}\3", text) for n in range(copies)
        )
        (WORK / "copies.conllu").write_text("".join(marked), "utf-8")
        rows.append(
            [copies, *timed([*UBIU, "train", WORK / "copies.conllu", "--lang", "en", "-o", WORK / "timed.ubiu"])]
        )
    show("Training", ["times en_gum", "s", "MB"], rows)


def length():
    """One document: a novel's opening of about 14,000 words, over and over."""
    book, rows = min(novels.read("dev"), key=lambda document: abs(len(document) - 14_000)), []
    write_documents([book.with_entities([])], WORK / "book.conllu", "conllu")
    sentences = re.sub(r"(?m)^#.*\n", "", (WORK / "book.conllu").read_text("utf-8")).split("\n\n")[:-1]
    hero = Counter(form for form, tag in zip(book.form, book.upos, strict=True) if tag == "PROPN").most_common(1)[0][0]
    for words in (28_000, 280_000):
        count = round(words * len(sentences) / len(book))
        (WORK / "book.conllu").write_text(
            "".join(sentences[n % len(sentences)] + "\n\n" for n in range(count)), "utf-8"
        )
        seconds, memory = resolve(WORK / "book.conllu", lang="fr")
        (document,) = read_corpus([OUT])
        # A coordination such as "Roger and Paul" has his name as its head, and is rightly another entity.
        own = [
            [m for m in entity.mentions if "conj" not in {document.deprel[n] for n in m.words if n != m.head}]
            for entity in document.entities
        ]
        named = [sum(document.form[m.head] == hero for m in mentions) for mentions in own]
        rows.append([len(document), seconds, memory, 100 * max(named) / sum(named)])
    show("One long document", ["words", "s", "MB", f"% of '{hero}' in one chain"], rows)


def streaming():
    show("Streaming", ["words", "s", "MB"], [[words, *resolve(words_file(words))] for words in (500_000, 5_000_000)])


def jobs():
    path = words_file(1_500_000)
    one, two = (resolve(path, "--jobs", count, cores=2)[0] for count in (1, 2))
    show("1.5 million words on two cores", ["one job, s", "two jobs, s", "ratio"], [[one, two, f"{one / two:.2f} x"]])


def interfaces():
    python, rows = [sys.executable, "-c"], {}
    one = WORK / "one.conllu"
    one.write_text(
        "# global.Entity = eid-etype-head-other\n" + gum.path("dev").read_text("utf-8").split("\n\n")[1] + "\n\n",
        "utf-8",
    )
    write_documents(gum.read("dev") * 10, WORK / "ten.conllu", "conllu")
    for data in (one, gum.path("dev"), WORK / "ten.conllu"):
        text = WORK / "plain.txt"
        text.write_text(re.sub(r"(?m)^# newpar.*", "# text = \n# text = ", data.read_text("utf-8")), "utf-8")
        text.write_text("\n".join(re.findall(r"(?m)^# text = (.*)", text.read_text("utf-8"))), "utf-8")
        texts = f"open({str(text)!r}).read().split('\\n\\n\\n')"
        spacy = "import spacy; nlp = spacy.load('en_core_web_md'); "
        parse = "import ubiu_proj.plaintext.parsing as p, ubiu_proj.language.module as m; "
        commands = {
            "convert": [*UBIU, "convert", data, "-o", WORK / "out.jsonl"],
            "score": [*UBIU, "score", data, data],
            "udapi loading both files": [
                *python,
                f"import udapi; [udapi.Document({str(data)!r}).coref_entities for _ in 'ab']",
            ],
            "resolve": [*UBIU, "resolve", data, "--lang", "en", "-o", OUT],
            "resolve --to html": [*UBIU, "resolve", data, "--lang", "en", "-o", WORK / "out.html"],
            "test": [*UBIU, "test", data, "--lang", "en"],
            "explain": [*UBIU, "explain", data, "1:1", "--lang", "en"],
            "learn": [*UBIU, "learn", "en", data, "-o", WORK / "timed.ubiu"],
            "lang check": [*UBIU, "lang", "check", "en", data],
            "Python API": [
                *python,
                f"import ubiu_proj as u; [r.chains for r in u.load('en').resolve_file({str(data)!r})]",
            ],
            "resolve plain text": [*UBIU, "resolve", text, "--lang", "en", "-o", WORK / "out.txt"],
            "parsing that text alone": [
                *python,
                f"{parse}p.parse_text(open({str(text)!r}).read(), '', m.load_language('en'))",
            ],
            "spaCy with the component": [*python, f"{spacy}nlp.add_pipe('ubiu'); list(nlp.pipe({texts}))"],
            "spaCy without it": [*python, f"{spacy}list(nlp.pipe({texts}))"],
        }
        for name, command in commands.items():
            rows.setdefault(name, [name]).append(timed(command)[0])
    rows["--help"] = ["--help", timed([*UBIU, "--help"])[0]]
    show("Seconds", ["", "one sentence", "en_gum dev", "ten times that"], list(rows.values()))


resolve(gum.path("dev"))  # compile the kernels if they are not cached
for part in given.parts:
    {function.__name__: function for function in (peer, training, length, streaming, jobs, interfaces)}[part]()
