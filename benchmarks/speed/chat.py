"""The ready models over Flan-T5-large: `chat`, the checker and `meeting`."""

import json

from benchmarks.speed.harness import NEGSUM, Bench, row, side
from fairseq_negsum.readers.records import read_dialogues, read_records
from fairseq_negsum.text.turns import source_text
from fairseq_negsum.text.words import count_words

_A_FILE = 32


def compare(bench: Bench) -> None:
    """Against transformers with the same model and beam. Neither side's download or conversion is timed."""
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


def compare_check(bench: Bench) -> None:
    """Against the entailment metric, on dialogues with their reference summaries."""
    rows = json.loads((bench.data / "samsum/val.json").read_bytes())
    files = [bench.work / f"pairs-{number}.json" for number in range(bench.rounds)]
    for number, file in enumerate(files):
        file.write_text(json.dumps(rows[number * _A_FILE : (number + 1) * _A_FILE]))
    peer = (*NEGSUM, "score", "--metrics", "entailment", "--references")
    runs = bench.alternate(
        lambda n: {"ours": [*NEGSUM, "check", files[n]], "peer": [*peer, files[n], "--hypotheses", files[n]]}
    )
    row(
        f"`negsum check`, {_A_FILE} summaries", "`score --metrics entailment`", runs["ours"], runs["peer"], as_cost=True
    )


def compare_minutes(bench: Bench) -> None:
    """Against `chat`, which reads a meeting in parts. People say about 10,000 words in an hour."""
    meetings = read_records(str(bench.data / "qmsum/valid.jsonl"))
    nearest = sorted(meetings, key=lambda record: abs(count_words(" ".join(t.text for t in record.turns)) - 10_000))
    files = [bench.work / f"meeting-{number}.txt" for number in range(bench.rounds)]
    for record, file in zip(nearest, files, strict=False):
        file.write_text(record.text, encoding="utf-8")
    runs = bench.alternate(lambda n: {m: [*NEGSUM, "summarize", files[n], "--model", m] for m in ("meeting", "chat")})
    row("`negsum summarize`, an hour's meeting", "`--model chat`", runs["meeting"], runs["chat"], as_cost=True)
