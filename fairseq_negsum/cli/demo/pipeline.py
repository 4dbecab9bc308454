"""Every stage on the bundled sample."""

import json
import shlex
import shutil
from pathlib import Path

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import require_fairseq, require_spacy_model
from fairseq_negsum.base.terminal import show, tell
from fairseq_negsum.cli.demo.commands import announce, run
from fairseq_negsum.evaluation.summary_files import read_hypotheses
from fairseq_negsum.readers.records import read_dialogues

_SAMPLE = Path(__file__).resolve().parent
_MARKER = "negsum-demo.txt"
_TRAINING = shlex.split(
    "--criterion unlikelihood_cross_entropy --cues noun-drop --label-smoothing 0.1 --optimizer adam "
    "--lr 1e-4 --lr-scheduler polynomial_decay --warmup-updates 4 --total-num-update 48 --clip-norm 0.1 "
    "--batch-size 4 --required-batch-size-multiple 1 --max-epoch 3 --distributed-world-size 1 "
    "--save-interval 3 --no-epoch-checkpoints --no-last-checkpoints --no-save-optimizer-state "
    "--log-format simple --log-interval 4"
)
_DECODING = shlex.split("--beam 4 --max-len-b 60 --no-repeat-ngram-size 3 --distributed-world-size 1")


def run_demo(out: Path, pretrained: str) -> None:
    require_fairseq()
    require_spacy_model()
    _claim(out)
    train, valid, test = (out / f"{split}.json" for split in ("train", "valid", "test"))
    data, models, decoded = out / "data", out / "checkpoints", out / "generate.txt"
    model = models / "checkpoint_best.pt"
    device = ["--cpu"] if Hardware().for_torch().type == "cpu" else []  # fairseq would take a GPU that does not work.
    plugin: tuple[str | Path, ...] = (data, "--user-dir", _SAMPLE.parents[1], "--task", "negcue_summarization", *device)

    announce("1 of 7: what the cues remove")
    for cue in ("noun-drop", "salient-drop"):
        run("negsum", "negatives", train, "--cue", cue, "--limit", "1")

    announce("2 of 7: prepare")
    splits = ("--train", train, "--valid", valid, "--test", test)
    run("negsum", "prepare", "dialogues", *splits, "--pretrained", pretrained, "--out", data)

    announce("3 of 7: train, for 48 updates. On a CPU this takes some minutes")
    arch = json.loads((data / "manifest.json").read_bytes())["pretrained"]["arch"]
    start = ("--arch", arch, "--finetune-from-model", data / "pretrained.pt", "--save-dir", models)
    run("fairseq-train", *plugin, *start, *_TRAINING, log=out / "train.log")

    announce("4 of 7: decode")
    run("fairseq-generate", *plugin, "--path", model, *_DECODING, log=decoded)

    announce("5 of 7: score")
    run("negsum", "compare", "--references", test, f"BART={decoded}")

    announce("6 of 7: export the model, and explain its summaries")
    run("negsum", "export", model, "--out", out / "model")
    run("negsum", "explain", test, "--model", out / "model", "--out", out / "dialogues.html")

    announce("7 of 7: extract from an article, with the bundled extractor")
    run("negsum", "explain", out / "article.txt", "--out", out / "article.html")
    run("negsum", "summarize", out / "article.txt")

    announce("To summarize your own chats")
    tell(f"$ negsum summarize chat.txt --model {shlex.quote(str(out / 'model'))}")

    announce("Summaries of dialogues that the model has not seen")
    for dialogue, summary in zip(read_dialogues(str(test)), read_hypotheses(str(decoded)).texts, strict=True):
        show("".join(f"\n    {turn}" for turn in dialogue.turns))
        show(f"summary:   {summary}\nreference: {dialogue.summary}")


def _claim(out: Path) -> None:
    """The demo starts afresh in its own folder, and writes into no other that holds something."""
    try:
        if out.exists() and not (out / _MARKER).is_file() and (out.is_file() or any(out.iterdir())):
            raise NegsumError(f"--out {out}: it is not empty, and not an earlier demo's. Choose a new folder")
        out.mkdir(parents=True, exist_ok=True)
        (out / _MARKER).write_text(
            "Written by `negsum demo`, and safe to delete. The sample dialogues and the article are model-written.\n"
        )
        for sample in (*_SAMPLE.glob("*.json"), _SAMPLE / "article.txt"):
            if (copy := out / sample.name).exists() and copy.read_bytes() != sample.read_bytes():
                raise NegsumError(
                    f"--out {out}: {copy.name} has been changed, so it is left as it is. Choose a new folder"
                )
            shutil.copyfile(sample, copy)
    except OSError as error:
        raise NegsumError(f"--out {out}: cannot be written ({error.strerror})") from error
