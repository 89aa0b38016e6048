"""Resolve a CoNLL-U file with xrenner's rules. This runs in xrenner's own environment.

Usage: run_xrenner.py INPUT OUTPUT. The output has a line a document: its brackets word by word, or null.
"""

import json
import re
import sys

import xrenner

resolver = xrenner.Xrenner(model="eng", override="GUM", rule_based=True, no_seq=True)
with open(sys.argv[1], encoding="utf-8") as source, open(sys.argv[2], "w", encoding="utf-8") as output:
    for document in re.split(r"(?m)^# newdoc.*\n", source.read())[1:]:
        lines = [line for line in document.split("\n") if not re.match(r"#|\d+[-.]", line)]
        words = "\n".join(line and "\t".join([*line.split("\t")[:8], "_", "_"]) for line in lines)
        try:
            brackets = resolver.analyze(words, "conll")
        except ValueError:
            brackets = None
        print(json.dumps(brackets), file=output)
