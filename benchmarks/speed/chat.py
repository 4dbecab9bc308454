"""The ready model `chat` against transformers with the same model and beam, on one chat and on a file of them."""

import json

from benchmarks.speed.harness import NEGSUM, Bench, row, side
from fairseq_negsum.readers.records import read_dialogues
from fairseq_negsum.text.turns import source_text

_A_FILE = 32


def compare(bench: Bench) -> None:
    """Whole commands, with other dialogues in each round. Neither side's download or conversion is timed."""
    chats = [source_text(chat.turns) for chat in read_dialogues(str(bench.data / "samsum/val.json"))]
    for work, size in (("one chat", 1), (f"{_A_FILE} chats", _A_FILE)):
        files = [bench.work / f"chats-{size}-{number}.json" for number in range(bench.rounds)]
        for number, file in enumerate(files):
            file.write_text(json.dumps(chats[number * size : (number + 1) * size]))
        if size == 1:
            bench.run([*NEGSUM, "summarize", files[0]])
        runs = bench.alternate(
            lambda n, files=files: {"ours": [*NEGSUM, "summarize", files[n]], "transformers": side("chat", files[n])}
        )
        row(f"`negsum summarize`, {work}", "transformers", runs["ours"], runs["transformers"], as_cost=True)
