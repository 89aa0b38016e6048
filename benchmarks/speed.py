"""Speed and memory of whole processes, on one core unless a row says otherwise."""

import json
import re
import sys
from collections import Counter
from functools import cache
from statistics import median_low

from common import HERE, UBIU, WORK, Corpus, arguments, show, timed
from typed import typed_out

from ubiu_proj.formats import read_corpus, write_documents

PARTS = ("fast", "accurate", "training", "length", "streaming", "jobs", "interfaces")
given, RUNS = arguments(__doc__, PARTS, xrenner=True, scale=True), 5
gum, novels = Corpus(given.corpora / "en_gum"), Corpus(given.corpora / "fr_litbank")
OUT, ACCURATE = WORK / "out.conllu", ("-m", "accurate")
DOORS = {
    "serve, with its clients": f"import sys; sys.path.insert(0, {str(HERE)!r}); import serving; "
    "serving.server({model!r}, [dict(text=text) for text in {texts}])",
    "LangChain": "from ubiu_proj.api.langchain import UbiuTextSplitter; "
    "UbiuTextSplitter(model={model!r}, lang='en').create_documents({texts})",
    "LlamaIndex": "from llama_index.core import Document; from ubiu_proj.api.llama_index import UbiuNodeParser; "
    "UbiuNodeParser(model={model!r}, lang='en').get_nodes_from_documents([Document(text=text) for text in {texts}])",
}


def scaled(size):
    return round(size * given.scale)


def words_file(words, name="words"):
    """So many words of en_gum, from its start again when it runs out."""
    documents, chosen = [d.with_entities([]) for d in gum.read("train") + gum.read("dev")], []
    while words > 0:
        chosen.append(documents[len(chosen) % len(documents)])
        words -= len(chosen[-1])
    write_documents(chosen, WORK / f"{name}.conllu", "conllu")
    return WORK / f"{name}.conllu"


def as_text(path):
    lines = (json.dumps({"id": d.name, "text": typed_out(d)[0]}) + "\n" for d in read_corpus([path]))
    path.with_suffix(".jsonl").write_text("".join(lines), "utf-8")
    return path.with_suffix(".jsonl")


def resolve(path, *options, lang="en", cores=1):
    return timed([*UBIU, "resolve", path, "--lang", lang, "-o", OUT, *options], cores)


def without_chains():
    write_documents([document.with_entities([]) for document in gum.read("dev")], WORK / "dev.conllu", "conllu")
    return WORK / "dev.conllu"


@cache
def xrenner(path):
    return given.xrenner and timed([given.xrenner, HERE / "run_xrenner.py", path, WORK / "xrenner.jsonl"])[0]


def beside_xrenner(title, runs):
    """Each run has its seconds and megabytes, and xrenner's seconds."""
    rows = [
        [name, f"{ours:.2f} s", mb, theirs, theirs and f"{theirs / ours:.2f} x"] for name, (ours, mb), theirs in runs
    ]
    show(title, ["", "time", "MB", "xrenner, s", "xrenner's rate times"], rows)


def fast():
    """A short run is swayed by the machine's moods, so the median of several counts."""
    dev, long = without_chains(), words_file(scaled(200_000))
    inputs = [
        ("dev", dev, dev),
        ("dev with its chains", gum.path("dev"), dev),
        (f"{scaled(200_000):,} words", long, long),
    ]
    runs = [(name, median_low(resolve(ours) for _ in range(RUNS)), xrenner(theirs)) for name, ours, theirs in inputs]
    beside_xrenner("`fast` on en_gum", runs)


def accurate():
    dev = without_chains()
    runs = [
        ("parsed", resolve(dev, *ACCURATE), xrenner(dev)),
        ("plain text", resolve(as_text(dev), *ACCURATE), xrenner(dev)),
        ("parsed, two cores", resolve(dev, *ACCURATE, "--jobs", 2, cores=2), xrenner(dev)),
    ]
    beside_xrenner("`accurate` on en_gum dev", runs)


def training():
    """Each copy gets words of its own, so that it counts as new documents."""
    text, rows = gum.path("train").read_text("utf-8"), []
    for copies, cores in ((1, 1), (1, 2), (max(2, scaled(10)), 1)):
        marked = (
            re.sub(r"(?m)^(\d+\t)(\S+\t)(\S+\tNOUN)", rf"\g<1>{'x' * n}\g<2>{'x' * n}\3", text) for n in range(copies)
        )
        (WORK / "copies.conllu").write_text("".join(marked), "utf-8")
        command = [*UBIU, "train", WORK / "copies.conllu", "--lang", "en", "-o", WORK / "timed.ubiu"]
        rows.append([copies, cores, *timed(command, cores)])
    show("Training `default`", ["times en_gum", "cores", "s", "MB"], rows)


def length():
    """One document: a novel's opening of about 14,000 words, over and over."""
    book, rows = min(novels.read("dev"), key=lambda document: abs(len(document) - 14_000)), []
    write_documents([book.with_entities([])], WORK / "book.conllu", "conllu")
    sentences = re.sub(r"(?m)^#.*\n", "", (WORK / "book.conllu").read_text("utf-8")).split("\n\n")[:-1]
    hero = Counter(form for form, tag in zip(book.form, book.upos, strict=True) if tag == "PROPN").most_common(1)[0][0]
    for words, options in ((20_000, ()), (200_000, ()), (200_000, ACCURATE)):
        count = round(scaled(words) * len(sentences) / len(book))
        (WORK / "book.conllu").write_text(
            "".join(sentences[n % len(sentences)] + "\n\n" for n in range(count)), "utf-8"
        )
        seconds, memory = resolve(WORK / "book.conllu", *options, lang="fr", cores=1 + bool(options))
        (document,) = read_corpus([OUT])
        # A coordination such as "Roger and Paul" has his name as its head, and is rightly another entity.
        own = [
            [m for m in entity.mentions if "conj" not in {document.deprel[n] for n in m.words if n != m.head}]
            for entity in document.entities
        ]
        named = [sum(document.form[m.head] == hero for m in mentions) for mentions in own]
        rows.append(
            [
                "accurate, two cores" if options else "default",
                len(document),
                seconds,
                memory,
                100 * max(named) / max(1, sum(named)),
            ]
        )
    show("One long document", ["", "words", "s", "MB", f"% of '{hero}' in one chain"], rows)


def streaming():
    rows = [[words, *resolve(words_file(words))] for words in map(scaled, (500_000, 5_000_000))]
    show("Streaming", ["words", "s", "MB"], rows)


def jobs():
    path = words_file(words := scaled(1_500_000))
    one, two = (resolve(path, "--jobs", count, cores=2)[0] for count in (1, 2))
    show(f"{words:,} words on two cores", ["one job, s", "two jobs, s", "ratio"], [[one, two, f"{one / two:.2f} x"]])


def interfaces():
    python, one = [sys.executable, "-c"], WORK / "one.conllu"
    sentence = gum.path("dev").read_text("utf-8").split("\n\n")[1]
    one.write_text(f"# global.Entity = eid-etype-head-other\n{sentence}\n\n", "utf-8")
    write_documents(gum.read("dev") * 10, WORK / "ten.conllu", "conllu")
    rows = {}
    for size, data in enumerate((one, gum.path("dev"), WORK / "ten.conllu")):
        text = WORK / "plain.txt"
        lines = re.sub(r"(?m)^# newpar.*", "# text = \n# text = ", data.read_text("utf-8"))
        text.write_text("\n".join(re.findall(r"(?m)^# text = (.*)", lines)), "utf-8")
        texts = f"open({str(text)!r}).read().split('\\n\\n\\n')"
        pipe = f"list(nlp.pipe({texts}))"
        spacy = "import spacy; nlp = spacy.load('en_core_web_md'); "
        commands = {
            "convert": [*UBIU, "convert", data, "-o", WORK / "out.jsonl"],
            "score": [*UBIU, "score", data, data],
            "lang check": [*UBIU, "lang", "check", "en", data],
            "spaCy alone": [*python, spacy + pipe],
        }
        # The encoder's time is the same for every word, so the largest input would tell nothing new.
        for model in ("en", "accurate")[: 1 + (size < 2)]:
            chosen = ["--lang", "en", "-m", model]
            api = f"import ubiu_proj as u; [r.chains for r in u.load({model!r}, lang='en').resolve_file({str(data)!r})]"
            own = {
                "resolve": [*UBIU, "resolve", data, *chosen, "-o", OUT],
                "resolve --to html": [*UBIU, "resolve", data, *chosen, "-o", WORK / "out.html"],
                "test": [*UBIU, "test", data, *chosen],
                "explain": [*UBIU, "explain", data, "1:1", *chosen],
                "learn": [*UBIU, "learn", model, data, "--lang", "en", "-o", WORK / "timed.ubiu"],
                "Python API": [*python, api],
                "resolve plain text": [*UBIU, "resolve", text, *chosen, "-o", WORK / "out.txt"],
                "cast": [*UBIU, "cast", text, *chosen],
                "spaCy component": [*python, f"{spacy}nlp.add_pipe('ubiu', config={{'model': {model!r}}}); {pipe}"],
                **{name: [*python, code.format(model=model, texts=texts)] for name, code in DOORS.items()},
            }
            commands |= {f"{name}, {model}": command for name, command in own.items()}
        for name, command in commands.items():
            rows.setdefault(name, [name]).append(timed(command)[0])
    rows["--help"] = ["--help", timed([*UBIU, "--help"])[0]]
    show("Seconds", ["", "one sentence", "en_gum dev", "ten times that"], list(rows.values()))


resolve(gum.path("dev"))  # compile the kernels if they are not cached
for part in given.parts:
    globals()[part]()
