"""usage: spacy_alone ARTICLES COUNT"""

import json
import sys
from itertools import islice
from pathlib import Path

import spacy

with Path(sys.argv[1]).open(encoding="utf-8") as lines:
    texts = (json.loads(line)["article"] for line in islice(lines, int(sys.argv[2])))
    print(sum(map(len, map(spacy.load("en_core_web_sm"), texts))))
