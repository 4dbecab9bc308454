"""A tiny model learns who brings what, through the commands that users run."""

import json
import shutil

import pytest

from tests.support import tiny
from tests.support.commands import PLUGIN, ROOT, fairseq, shell

LEARN = (tiny.TRANSFORMER, "--dropout 0 --batch-size 16 --max-update 450 --validate-interval 99 --save-interval 99")
LEARN += ("--lr-scheduler polynomial_decay --warmup-updates 20 --total-num-update 450 --log-interval 100",)
CUES = "--cues noun-drop,salient-drop"


@pytest.fixture(scope="module")
def with_cues(tmp_path_factory, scratch_data):
    folder = tmp_path_factory.mktemp("with-cues")
    flags = (tiny.TASK, tiny.CRITERION, tiny.OPTIMIZER, *LEARN, CUES, "--eval-rouge --cpu --save-dir", folder)
    result = shell("fairseq-train", scratch_data, "--user-dir fairseq_negsum", *flags, cwd=ROOT).ok()
    return folder / "checkpoint_last.pt", result.logs("valid")[-1]


def test_generate_prints_the_learned_summaries_and_score_reads_them(with_cues, scratch_data, corpus, tmp_path):
    flags = (tiny.TASK, "--user-dir", PLUGIN, "--cpu --nbest 2 --path", with_cues[0])
    result = shell("fairseq-generate", scratch_data, *flags).ok()
    (tmp_path / "out.txt").write_text(result.output)
    references = [record["summary"] for record in tiny.errands(20, 2)]
    assert result.lines("T") == references
    assert sum(map(str.__eq__, result.lines("D")[::2], references)) >= 18
    scored = shell("negsum score --json --hypotheses", tmp_path / "out.txt", "--references", corpus / "test.json")
    assert json.loads(scored.ok().output.split("\n", 1)[1])["rouge2"]["f"] > 95


def test_the_gap_grows_more_with_cues(with_cues, scratch_data, tmp_path):
    without = tiny.train(scratch_data, tmp_path, *LEARN, CUES, "--unlikelihood-weight 0").ok().logs("valid")[-1]
    assert with_cues[1]["gap"] > without["gap"] + 1
    assert with_cues[1]["ul_loss"] < without["ul_loss"] / 2


def test_validation_rouge_is_what_score_gives(with_cues, scratch_data, corpus, tmp_path, negsum):
    flags = "--gen-subset valid --beam 4 --lenpen 0.5 --min-len 3 --max-len-b 100 --no-repeat-ngram-size 3"
    result = fairseq("generate", scratch_data, tiny.TASK, flags, "--path", with_cues[0]).ok()
    (tmp_path / "out.txt").write_text(result.output)
    scored = negsum("score --json --hypotheses", tmp_path / "out.txt", "--references", corpus / "val.json").ok()
    for measure in ("rouge1", "rouge2", "rougeL", "rougeLsum"):
        assert with_cues[1][measure] == pytest.approx(json.loads(scored.output)[measure]["f"], abs=0.01)


def test_validate_reports_the_same_losses(with_cues, scratch_data):
    result = fairseq("validate", scratch_data, tiny.TASK, "--batch-size 7 --log-format json --path", with_cues[0])
    logged = result.ok().logs("valid")[-1]
    assert [logged[key] for key in ("loss", "gap")] == pytest.approx(
        [with_cues[1][key] for key in ("loss", "gap")], abs=2e-3
    )


def test_interactive_needs_only_the_checkpoint(with_cues, tmp_path):
    chats = "Emma: Hello there!\tClara: I will bring the tent.\n\n" + "Anna: How are you?\t" * 400 + "\n"
    flags = (tiny.TASK, "--user-dir", PLUGIN, "--cpu --path", with_cues[0])
    result = shell("fairseq-interactive", tmp_path / "gone", *flags, stdin=chats).ok()
    assert result.lines("D")[0] == "Clara will bring the tent."
    assert len(result.lines("D")) == 3
    assert "1 of 1 examples truncated" in result.output


def test_decoding_never_loads_negatives(with_cues, scratch_data, tmp_path):
    data = shutil.copytree(scratch_data, tmp_path / "data", ignore=shutil.ignore_patterns("*-drop.*"))
    assert len(fairseq("generate", data, tiny.TASK, "--path", with_cues[0]).ok().lines("D")) == 20


def test_a_checkpoint_of_another_vocabulary_is_refused(with_cues, bart_data, tmp_path):
    assert "different vocabularies" in fairseq("generate", bart_data, tiny.TASK, "--path", with_cues[0]).error()
    flags = (tiny.TRANSFORMER, "--batch-size 8 --finetune-from-model", with_cues[0])
    assert "different vocabularies" in tiny.train(bart_data, tmp_path, *flags).error()


def test_a_test_split_without_summaries_is_decoded(with_cues, splits, tmp_path, negsum):
    unlabelled = tiny.write_json(
        tmp_path / "new.json", [{"dialogue": "Emma: Hello there!\nBoris: I will bring the map."}]
    )
    negsum(
        "prepare dialogues", *splits, "--test", unlabelled, "--cues none --sentencepiece 160 --out", tmp_path / "data"
    ).ok()
    result = fairseq("generate", tmp_path / "data", tiny.TASK, "--path", with_cues[0]).ok()
    assert (result.lines("D"), result.lines("T")) == (["Boris will bring the map."], [])
