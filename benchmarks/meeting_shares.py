"""Writes minutes from a share of each meeting, as the graph or TF-IDF chooses it, for the facts that they then state.

usage: python benchmarks/meeting_shares.py MEETINGS.jsonl graph|tf-idf SHARE > MINUTES.jsonl
"""

import json
import sys
import time

from meeting_lines import tf_idf

from fairseq_negsum import read
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.bundles import BUNDLED_FOR_MEETINGS
from fairseq_negsum.inference.minutes.chooser import best_lines
from fairseq_negsum.inference.minutes.engine import Minutes
from fairseq_negsum.writers.loading import Writers
from fairseq_negsum.writers.options import Options

path, chooser, share = sys.argv[1:]


class Partly(Minutes):
    def to_read(self, lines, worth):
        worth = worth if chooser == "graph" else tf_idf([line.text for line in lines])
        return best_lines(lines, worth, round(float(share) * sum(line.words for line in lines)))


engine = Partly(BUNDLED_FOR_MEETINGS, Writers(None, None, Hardware()))
for record in read(path):
    start = time.process_time()
    minutes = engine.explain(record, Options()).summary.to_dict()
    print(json.dumps({"id": record.id, **minutes, "seconds": time.process_time() - start}), flush=True)
