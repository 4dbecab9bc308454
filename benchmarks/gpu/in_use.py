"""MODEL ENGINE DEVICE CHATS [TOKENS]: summarizes or checks twice, and prints the second time's results and seconds."""

import json
import os
import sys
import time
from pathlib import Path

from fairseq_negsum import Summarizer, check
from fairseq_negsum.writers import published

model, engine, device, file, *tokens = sys.argv[1:]
records = json.loads(Path(file).read_bytes())
chats = [record["dialogue"] for record in records]
if engine == "check":  # The model stands in for the published one.
    os.environ["NEGSUM_CACHE"] = f"{model}-cache"
    published.MODELS["chat"] = published.Published(model, "random", 0, 0)
    published.Published.fetch = lambda _: None
    chats = chats[:32]

    def work():
        return [own.score for own in check(chats, [record["summary"] for record in records[:32]], device=device)]
else:
    summarizer = Summarizer.load(model, device=device, fast=engine == "fast")
    options = {"beam": 4, "min_len": int(tokens[0]), "max_len": int(tokens[0])} if tokens else {}

    def work():
        return [own.summary for own in summarizer(chats, **options)]


work()
start = time.perf_counter()
results = work()
print(json.dumps({"results": results, "seconds": time.perf_counter() - start}))
