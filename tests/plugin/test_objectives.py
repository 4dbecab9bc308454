"""The ranking loss, the grounded scope and sampled cues: what they compute, and what they teach."""

import random

import pytest
import torch
from fairseq.logging import metrics

from fairseq_negsum.cli import main
from fairseq_negsum.cues.grounding import grounded_words
from fairseq_negsum.cues.losses import LEVELS
from fairseq_negsum.text.words import WORD
from tests.support import tiny
from tests.support.commands import words
from tests.support.training import EXAMPLES, Setup, direct


def who_did_what(count, seed):
    """Both speakers name a thing, so only the label before "I will" tells who brings it."""
    chance, records = random.Random(seed), []
    for _ in range(count):
        (bringer, other), thing = chance.sample(tiny.NAMES, 2), chance.choice(tiny.THINGS)
        turns = [f"{bringer}: I will bring the {thing}.", f"{other}: We need the {thing}."]
        chance.shuffle(turns)
        records.append({"dialogue": "\n".join(turns), "summary": f"{bringer} will bring the {thing}."})
    return records


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("who")
    train, valid = (tiny.write_json(folder / f"{n}.json", who_did_what(n, n)) for n in (256, 64))
    flags = ("--sentencepiece 160 --cues speaker-swap,salient-drop --out", folder / "data")
    assert main(words("prepare dialogues --keep-overlap --train", train, "--valid", valid, *flags)) == 0
    return folder / "data"


def train(setup, batches):
    optimizer = torch.optim.Adam(setup.model.parameters(), 5e-3)
    for batch in batches:
        setup.step(batch)
        optimizer.step()
        optimizer.zero_grad()


def assert_step_gives(setup, expected):
    expected.backward()
    gradient = setup.take_gradient()
    log = setup.step(EXAMPLES)
    assert log["loss"] == pytest.approx(expected.item(), rel=1e-5)
    torch.testing.assert_close(setup.take_gradient(), gradient, rtol=1e-3, atol=2e-4)
    return log


@pytest.mark.parametrize("unlikelihood", [0, 2])
def test_the_ranking_loss_matches_a_direct_computation(scratch_data, unlikelihood):
    flags = "--cues noun-drop,salient-drop --ranking-weight 3 --ranking-margin 0.2 --unlikelihood-level token"
    setup, expected, hinges = Setup(scratch_data, flags, f"--unlikelihood-weight {unlikelihood}"), 0, []
    train(setup, [EXAMPLES[:2]] * 3)  # So that some negatives meet the margin.
    for example in map(setup.dataset.__getitem__, EXAMPLES):
        own = setup.probabilities(example.source, example.target)[1]
        expected -= own.log().sum()
        for negative in (negative for negative in example.negatives if negative is not None):
            other = setup.probabilities(negative, example.target)[1][1:]
            hinges.append(len(other) * (0.2 - own[1:].log().mean() + other.log().mean()).clamp(min=0))
            expected += 3 * hinges[-1] + unlikelihood * direct(other, "token")
    assert min(hinges) == 0 < max(hinges)
    assert assert_step_gives(setup, expected)["ranking_loss"] == pytest.approx(sum(hinges).item(), rel=1e-3)


@pytest.mark.parametrize("level", LEVELS)
def test_the_grounded_scope_matches_a_direct_computation(data, level):
    """Swapping the speakers takes the evidence for the name alone, which is the summary's first word."""
    flags = "--cues speaker-swap --unlikelihood-scope grounded --unlikelihood-weight 50 --unlikelihood-level"
    setup, expected = Setup(data, flags, level), 0
    for example in map(setup.dataset.__getitem__, EXAMPLES):
        assert setup.task.folder.vocabulary.decode(example.target[1:2].tolist()) in tiny.NAMES
        expected -= setup.probabilities(example.source, example.target)[1].log().sum()
        expected += 50 * direct(setup.probabilities(example.negatives[0], example.target)[1][1:2], level)
    assert_step_gives(setup, expected)


@pytest.mark.parametrize(
    ("negative", "expected"),
    [
        ("I baked the .\nsee you at", "Will cookie Bo 5"),
        ("Bo: see you at 5", "Will bakes cookie"),
        ("Bo: I baked the cookies.\nWill: see you at 5", "Will Bo"),
        ("Will: I baked the cookies.\nBo: see you at 7", "5"),
    ],
)
def test_grounded_words_are_those_whose_evidence_went(negative, expected):
    summary = "Will bakes the cookie, and will see Bo at 5 with joy."
    starts = grounded_words("Will: I baked the cookies.\nBo: see you at 5", negative, summary)
    assert " ".join(WORD.match(summary, start)[0] for start in starts) == expected


def test_only_the_first_subword_of_a_grounded_word_is_penalized(bart_data):
    setup = Setup(bart_data, "--cues noun-drop --unlikelihood-scope grounded")
    batch, decode = setup.batch([0])["negatives"][0], setup.task.folder.vocabulary.decode
    name, *_, thing = decode(batch["target"][0].tolist()).rstrip(".").split()
    first, second = (decode([token]).strip() for token in batch["target"][batch["penalized"]].tolist())
    assert first and second and name.startswith(first) and thing.startswith(second)


def test_sampling_draws_one_usable_negative_for_each_example_and_epoch(scratch_data):
    flags = "--cues noun-drop,salient-drop"
    every, sampled = Setup(scratch_data, flags).dataset, Setup(scratch_data, flags, "--sample-cues")

    def draws(epoch, order):
        sampled.dataset.set_epoch(epoch)
        found = {index: sampled.dataset[index].negatives for index in order}
        return [
            [n is not None and torch.equal(n, *found[i]) for n in every[i].negatives].index(True) for i in range(100)
        ]

    first = draws(1, range(100))
    assert first == draws(1, reversed(range(100))) != draws(2, range(100))
    assert 25 < sum(first) < 55  # Four in five have the second cue.
    assert [len(part["rows"]) for part in sampled.batch(EXAMPLES)["negatives"]] == [len(EXAMPLES)]


def validated(setup):
    setup.task.load_dataset("valid")
    dataset = setup.task.dataset("valid")
    log = setup.task.valid_step(
        dataset.collater([dataset[i] for i in range(len(dataset))]), setup.model, setup.criterion
    )
    with metrics.aggregate(new_root=True) as logged:
        setup.task.reduce_metrics([log[2]], setup.criterion)
    return logged.get_smoothed_values()


def test_validation_counts_wins_of_cues_that_add_no_loss(data):
    setup = Setup(data, "--cues salient-drop --valid-cues speaker-swap --ranking-weight 1")
    log, wins = validated(setup), []
    assert log["loss"] == validated(Setup(data, "--cues salient-drop --ranking-weight 1"))["loss"]
    for example in map(setup.task.dataset("valid").__getitem__, range(64)):
        own, other = (
            setup.probabilities(s, example.target)[1][1:].prod() for s in (example.source, example.negatives[1])
        )
        wins.append(bool(own > other))
    assert 0 < sum(wins) < 64 and log["wins_speaker-swap"] == pytest.approx(100 * sum(wins) / 64, abs=1e-3)
    assert len(setup.dataset[0].negatives) == 1


def taught(data, flags):
    setup = Setup(data, "--valid-cues speaker-swap --label-smoothing 0.1 --encoder-learned-pos", flags)
    train(setup, (range(16 * (update % 16), 16 * (update % 16 + 1)) for update in range(120)))
    return validated(setup)


@pytest.fixture(scope="module")
def likelihood_only(data):
    return taught(data, "--cues none")


@pytest.mark.parametrize(
    "objective",
    [
        "--unlikelihood-level token --unlikelihood-scope grounded",
        "--unlikelihood-weight 0 --ranking-weight 1 --ranking-margin 1",
    ],
)
def test_speaker_swap_widens_the_gap_more_than_likelihood_alone(data, likelihood_only, objective):
    log = taught(data, f"--cues speaker-swap {objective}")
    assert log["gap_speaker-swap"] > 1.15 * likelihood_only["gap_speaker-swap"] > 0
    assert log["wins_speaker-swap"] > 90 and log["nll_loss"] < likelihood_only["nll_loss"] + 0.1
