"""Writes a tiny example of each stored format: python -m tests.support.make_fixtures tests/fixtures/vN

With `adapted` as a second argument, only those of `hf_seq2seq`.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from fairseq_negsum import Summarizer
from tests.support import documents, seq2seq, tiny
from tests.support.commands import PLUGIN, shell

TRAINING = (
    "--cpu --num-workers 0 --user-dir fairseq_negsum --batch-size 4 --keep-best-checkpoints -1 --disable-validation"
)
BART = "--arch bart_base " + " ".join(
    f"--{stack}-{size}"
    for stack in ("encoder", "decoder")
    for size in ("layers 1", "embed-dim 8", "ffn-embed-dim 8", "attention-heads 2")
)
# The best EDUs show the weights alone. How a whole extract is chosen from them may change.
OPTIONS = {"bart": {}, "extractor": {"grammatical": False, "max_edus": 3}}
DIALOGUES = f"{tiny.TASK} {tiny.CRITERION} {tiny.OPTIMIZER} {BART} --from-scratch"
DIALOGUES += " --max-source-positions 64 --max-target-positions 64"
ADAPTERS = f"{tiny.TASK} {tiny.CRITERION} {tiny.OPTIMIZER} --arch hf_seq2seq --lora-rank 2 --cues speaker-swap"
CHAT, ARTICLE = "Anna: I will bring the tent.", documents.reports(1, 3)[0]["article"]


def main(out):
    """In a temporary folder and with relative names, so that no path of this machine is stored."""
    os.chdir(tempfile.mkdtemp(prefix="fixtures"))
    Path("fairseq_negsum").symlink_to(PLUGIN)
    tiny.write_json(Path("chats.json"), tiny.errands(8, 0))
    documents.write_lines(Path("articles.jsonl"), documents.reports(4, 0))
    documents.save_encoder(Path("encoder"), hidden_size=8, intermediate_size=8)
    chats = "--train chats.json --valid chats.json --keep-overlap"
    shell("negsum prepare dialogues", chats, "--sentencepiece 90 --out dialogues").ok()
    articles = "--train articles.jsonl --valid articles.jsonl --keep-overlap"
    shell("negsum prepare documents", articles, "--encoder encoder --out documents").ok()
    _name_relatively(Path("documents"), "encoder.json")
    expected = {}
    for data, flags, name, text in (
        ("dialogues", DIALOGUES, "bart", CHAT),
        ("documents", documents.EXTRACTOR, "extractor", ARTICLE),
    ):
        shell("fairseq-train", data, flags, TRAINING, "--max-update 60 --lr 0.02 --save-dir", data + "-run").ok()
        shutil.move(f"{data}-run/checkpoint_last.pt", f"{name}.pt")
        shell(f"negsum export {name}.pt --out {name}").ok()
        expected[name] = Summarizer.load(name)(text, **OPTIONS[name]).summary
    Path("expected.json").write_text(json.dumps(expected, indent=1))
    shell("negsum study sheets --references chats.json chats.json --items 2 --raters 1 --out study").ok()
    kept = [
        "dialogues",
        "documents",
        "negsum-annotations",
        "bart.pt",
        "extractor.pt",
        "bart",
        "extractor",
        "study",
        "expected.json",
    ]
    out.mkdir(parents=True)
    for name in kept:
        shutil.move(name, out / name)


def adapted(out):
    os.chdir(tempfile.mkdtemp(prefix="fixtures"))
    Path("fairseq_negsum").symlink_to(PLUGIN)
    tiny.write_json(Path("chats.json"), tiny.errands(8, 0))
    seq2seq.save_model(Path("base"), "t5")
    flags = "--train chats.json --valid chats.json --keep-overlap --cues speaker-swap --pretrained base --out prompted"
    shell("negsum prepare dialogues", flags).ok()
    _name_relatively(Path("prompted"), "base_model.json")
    shell("fairseq-train prompted", ADAPTERS, TRAINING, "--max-update 60 --lr 0.02 --save-dir run").ok()
    shutil.move("run/checkpoint_last.pt", "adapted.pt")
    shell("negsum export adapted.pt --out adapted").ok()
    Path("adapted.txt").write_text(Summarizer.load("adapted")(CHAT).summary)
    out.mkdir(parents=True, exist_ok=True)
    for name in ("base", "prompted", "adapted.pt", "adapted", "adapted.txt"):
        shutil.move(name, out / name)


def _name_relatively(folder, file):
    for name in (file, "manifest.json"):
        (folder / name).write_text((folder / name).read_text().replace(f"{Path.cwd()}/", ""))
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["files"][file] = (folder / file).stat().st_size
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=1))


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    for write in (main, adapted)[sys.argv[2:] == ["adapted"] :]:
        write(folder)
