"""`fairseq-generate` and `negsum summarize --fast` against their peers, as whole commands."""

import json
import re
import sys
from pathlib import Path

from benchmarks.speed.harness import NEGSUM, PLUGIN, STOCK, Bench, Run, row, script, side
from fairseq_negsum import score
from fairseq_negsum.readers.records import read_dialogues
from fairseq_negsum.text.turns import source_text

_DIALOGUES = 200
_SEARCH = "--beam 4 --lenpen 1 --min-len 3 --max-len-b 100 --no-repeat-ngram-size 3 --max-tokens 2048 --cpu"
_CONVERT = """
import sys, ctranslate2, transformers
transformers.BartConfig.normalize_before = False
ctranslate2.converters.TransformersConverter(sys.argv[1]).convert(sys.argv[2], quantization="int8", force=True)
"""


def compare(bench: Bench) -> None:
    """Each round takes its share of the dialogues."""
    if bench.checkpoint is None:
        sys.exit("decoding needs --checkpoint, a BART-base that was trained on SAMSum")
    samsum, model, plain = bench.data / "samsum", bench.work / "model", bench.work / "plain-ctranslate2"
    if not plain.exists() or plain.stat().st_mtime < bench.checkpoint.stat().st_mtime:
        bench.run([*NEGSUM, "export", bench.checkpoint, "--fast", "--out", model])
        bench.run([sys.executable, "-c", _CONVERT, model, plain])
    records = json.loads((samsum / "val.json").read_bytes())[:_DIALOGUES]
    shares = [bench.share(records, number) for number in range(bench.rounds)]
    folders = [_prepare(bench, share, number) for number, share in enumerate(shares)]

    def sides(number: int) -> dict:
        folder = folders[number]
        generate = [script("fairseq-generate"), folder / "data", "--path", bench.checkpoint, *_SEARCH.split()]
        generate += ["--gen-subset", "valid", "--num-workers", 0]
        bpe = ("--gpt2-encoder-json", folder / "data/encoder.json", "--gpt2-vocab-bpe", folder / "data/vocab.bpe")
        return {
            "fairseq": [*generate, *STOCK, "--prefix-size", 1, "--bpe", "gpt2", *bpe],  # The prefix is <s>.
            "our task": [*generate, *PLUGIN],
            "fast": [
                *NEGSUM,
                "summarize",
                folder / "chats.json",
                "--model",
                model,
                "--fast",
                "--threads",
                bench.threads,
            ],
        } | {
            name: side("summarize", name, model, plain, folder / "sources.json")
            for name in ("transformers", "ctranslate2")
        }

    runs, references = bench.alternate(sides), [record["summary"] for share in shares for record in share]
    texts = {name: [text for run in own for text in _summaries(run)] for name, own in runs.items()}
    rouge = {name: score(own, references).measures["rouge1"].f for name, own in texts.items()}
    same = sum(own == theirs for own, theirs in zip(texts["our task"], texts["fairseq"], strict=True))
    note = f"{same} of {len(references)} summaries are the same"
    row("`fairseq-generate`, our task", "its translation task", runs["our task"], runs["fairseq"], note=note)
    peers = {"fairseq": "stock `fairseq-generate`", "transformers": "transformers", "ctranslate2": "CTranslate2, int8"}
    for name, peer in peers.items():
        note = f"ROUGE-1 {rouge['fast']:.2f} / {rouge[name]:.2f}"
        row("`negsum summarize --fast`", peer, runs["fast"], runs[name], note=note)


def _prepare(bench: Bench, records: list[dict], number: int) -> Path:
    folder = bench.work / f"decoding-{number}-of-{bench.rounds}"
    folder.mkdir(exist_ok=True)
    (chats := folder / "chats.json").write_text(json.dumps(records))
    (folder / "sources.json").write_text(json.dumps([source_text(chat.turns) for chat in read_dialogues(str(chats))]))
    if not (folder / "data").exists():
        flags = ("--keep-overlap", "--cues", "none", "--pretrained", "facebook/bart-base", "--out", folder / "data")
        bench.run([*NEGSUM, "prepare", "dialogues", "--train", chats, "--valid", chats, *flags])
    return folder


def _summaries(run: Run) -> list[str]:
    found = re.findall(r"^D-(\d+)\t[^\t]*\t(.*)$", run.output, re.MULTILINE)
    lines = [text for _, text in sorted(found, key=lambda line: int(line[0]))] or run.output.splitlines()
    return [" ".join(line.split()) for line in lines]
