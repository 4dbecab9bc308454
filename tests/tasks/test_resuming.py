"""A run that resumes is the run that was saved."""

import shutil

import pytest
import torch

from tests.support import documents, tiny
from tests.support.commands import fairseq

FLAGS = (tiny.TRANSFORMER, "--batch-size 120 --cues salient-drop --max-update 2")


@pytest.fixture(scope="module")
def finished(scratch_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    tiny.train(scratch_data, folder, *FLAGS).ok()
    return folder


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--seed 2 --max-update 3", "--seed 1, not 2"),
        ("--lr 0.1", "--lr [0.005], not [0.1]"),
        ("--cues noun-drop", "--cues salient-drop, not noun-drop"),
        ("--unlikelihood-level token --dropout 0.3", "mean, not token; --dropout 0.1, not 0.3"),
        ("--batch-size 60", "--batch-size 120, not 60"),
    ],
)
def test_a_finished_run_is_not_passed_off_as_another(scratch_data, run, flags, message):
    assert message in tiny.train(scratch_data, run, *FLAGS, flags).error()


def test_the_same_command_is_done_and_more_training_may_change_the_rate(scratch_data, run):
    again = tiny.train(scratch_data, run, *FLAGS).ok()
    assert "done training" in again.output and not again.logs("train_inner")
    output = tiny.train(scratch_data, run, *FLAGS, "--lr 0.001 --max-update 3").ok().output
    assert "which had --lr [0.005], not [0.001]" in output and "no longer counts" not in output


def test_the_extractor_too(graph_data, trained_extractor, tmp_path):
    shutil.copy(trained_extractor / "checkpoint_last.pt", tmp_path)
    flags = "--max-epoch 5 --eval-rouge --max-edus 1 --no-discourse-edges --save-dir"
    assert "--no-discourse-edges False" in fairseq("train", graph_data, documents.EXTRACTOR, flags, tmp_path).error()


def test_the_best_score_of_other_validation_data_picks_nothing(splits, run, negsum, tmp_path):
    hard = tiny.write_json(tmp_path / "hard.json", [{"dialogue": "Anna: Hi", "summary": "rrrr kkkk yyyy uuuu"}])
    negsum(
        "prepare dialogues",
        *splits,
        "--valid",
        hard,
        "--cues salient-drop --sentencepiece 160 --out",
        tmp_path / "data",
    ).ok()
    assert "other validation data" in tiny.train(tmp_path / "data", run, *FLAGS).error()
    tiny.register()
    before = torch.load(run / "checkpoint_best.pt")["extra_state"]["best"]
    result = tiny.train(tmp_path / "data", run, *FLAGS, "--max-update 4").ok()
    best = torch.load(run / "checkpoint_best.pt")["extra_state"]["val_loss"]
    assert best == min(log["loss"] for log in result.logs("valid")) > before
