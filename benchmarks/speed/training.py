"""An epoch with one cue against stock fairseq without negatives."""

import re

from benchmarks.speed.harness import NEGSUM, PLUGIN, STOCK, Bench, Run, row, script

_DIALOGUES, _BATCHES = 1000, 6
_OURS = ("noun-drop", "salient-drop", "noun-drop --cpu-bfloat16")
_FLAGS = (
    "--arch bart_base --label-smoothing 0.1 --dropout 0.1 --attention-dropout 0.1 --optimizer adam --lr 6e-5 "
    "--weight-decay 0.01 --clip-norm 0.1 --max-tokens 800 --update-freq 2 --required-batch-size-multiple 1 "
    "--no-save --disable-validation --cpu --num-workers 0 --log-format json --log-interval 1"
)


def compare(bench: Bench) -> None:
    """Each round is another sample of the epoch's batches. All sides get the same dialogues, as is checked."""
    data, samsum = bench.work / "training", bench.data / "samsum"
    if not data.exists():
        files = ("--train", samsum / "train.json", "--valid", samsum / "val.json")
        limits = ("--keep-overlap", "--limit-train", _DIALOGUES, "--limit-valid", 1)
        bench.run(
            [*NEGSUM, "prepare", "dialogues", *files, *limits, "--pretrained", "facebook/bart-base", "--out", data]
        )
    stock = (*STOCK, "--criterion", "label_smoothed_cross_entropy")
    ours = (*PLUGIN, "--criterion", "unlikelihood_cross_entropy", "--cues")

    def sides(number: int) -> dict:
        common = [script("fairseq-train"), data, *_FLAGS.split(), "--finetune-from-model", data / "pretrained.pt"]
        common += ["--save-dir", bench.work / "unused", "--max-update", _BATCHES // 2, "--seed", number + 1]
        return {"stock": [*common, *stock]} | {cue: [*common, *ours, *cue.split()] for cue in _OURS}

    runs = bench.alternate(sides)
    theirs = list(map(_updates, runs.pop("stock")))
    for cue, own in runs.items():
        updates = list(map(_updates, own))
        if [run.output for run in updates] != [run.output for run in theirs]:
            raise SystemExit(f"with {cue}, the batches were not stock fairseq's")
        work = f"Training with `{cue}`, {_BATCHES} batches"
        row(work, "stock fairseq without negatives", updates, theirs, as_cost=True)


def _updates(run: Run) -> Run:
    """The time in training steps, and as the output each one's size."""
    sizes = re.findall(r'train_inner .*"wpb": "([\d.]+)", "bsz": "([\d.]+)"', run.output)
    seconds = float(re.search(r"done training in ([\d.]+) seconds", run.output)[1])
    return Run(seconds, run.gigabytes, str(sizes))
