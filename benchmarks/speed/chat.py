"""The ready models over Flan-T5-large: `chat` and its checker."""

import json

from benchmarks.speed.harness import FLAN, NEGSUM, Bench, row, side
from fairseq_negsum.readers.records import read_dialogues
from fairseq_negsum.text.turns import source_text

_A_FILE = 32


def compare(bench: Bench) -> None:
    """Against transformers with the same model and beam. Neither side's download or conversion is timed."""
    chats = [source_text(chat.turns) for chat in read_dialogues(str(bench.data / "samsum/val.json"))]
    for work, size in (("one chat", 1), (f"{_A_FILE} chats", _A_FILE)):
        files = [bench.work / f"chats-{size}-{number}.json" for number in range(bench.rounds)]
        for number, file in enumerate(files):
            file.write_text(json.dumps(chats[number * size : (number + 1) * size]))
        if size == 1:
            bench.run([*NEGSUM, "summarize", *FLAN, files[0]])
        runs = bench.alternate(
            lambda n, files=files: {
                "ours": [*NEGSUM, "summarize", *FLAN, files[n]],
                "transformers": side("chat", files[n]),
            }
        )
        row(f"`negsum summarize`, {work}", "transformers", runs["ours"], runs["transformers"], as_cost=True)


def compare_check(bench: Bench) -> None:
    """Against the entailment metric, on dialogues with their reference summaries."""
    rows = json.loads((bench.data / "samsum/val.json").read_bytes())
    files = [bench.work / f"pairs-{number}.json" for number in range(bench.rounds)]
    for number, file in enumerate(files):
        file.write_text(json.dumps(rows[number * _A_FILE : (number + 1) * _A_FILE]))
    peer = (*NEGSUM, "score", "--metrics", "entailment", "--references")
    runs = bench.alternate(
        lambda n: {"ours": [*NEGSUM, "check", *FLAN, files[n]], "peer": [*peer, files[n], "--hypotheses", files[n]]}
    )
    row(
        f"`negsum check`, {_A_FILE} summaries", "`score --metrics entailment`", runs["ours"], runs["peer"], as_cost=True
    )
