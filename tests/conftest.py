import os
from pathlib import Path

import pytest
from hypothesis import settings

from fairseq_negsum.cli import main
from tests.support import tiny
from tests.support.commands import Result, words

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture
def negsum(capsys):
    """Runs the command in this process. The output is standard output, or standard error after a failure."""

    def run(*arguments):
        capsys.readouterr()
        status = main(words(*arguments))
        captured = capsys.readouterr()
        result = Result(status, captured.err if status else captured.out)
        result.messages = captured.err
        return result

    return run


@pytest.fixture(scope="session")
def samsum():
    folder = Path(os.environ.get("NEGSUM_DATA", ""), "samsum")
    if "NEGSUM_DATA" not in os.environ or not folder.is_dir():
        pytest.skip("needs the real SAMSum: set NEGSUM_DATA to a folder that holds samsum/")
    return folder


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for seed, (name, count) in enumerate({"train": 240, "val": 20, "test": 20}.items()):
        tiny.write_json(folder / f"{name}.json", tiny.errands(count, seed))
    return folder


@pytest.fixture(scope="session")
def splits(corpus):
    return ("--train", corpus / "train.json", "--valid", corpus / "val.json", "--test", corpus / "test.json")


@pytest.fixture(scope="session")
def huggingface_bart(tmp_path_factory):
    return tiny.save_huggingface_bart(tmp_path_factory.mktemp("huggingface"))


@pytest.fixture(scope="session")
def scratch_data(tmp_path_factory, splits):
    out = tmp_path_factory.mktemp("scratch") / "data"
    assert main(words("prepare dialogues", *splits, "--sentencepiece 160 --out", out)) == 0
    return out


@pytest.fixture(scope="session")
def bart_data(tmp_path_factory, splits, huggingface_bart):
    out = tmp_path_factory.mktemp("bart") / "data"
    assert (
        main(words("prepare dialogues", *splits, "--limit-train 32 --pretrained", huggingface_bart, "--out", out)) == 0
    )
    return out


@pytest.fixture(scope="session")
def pretrained(bart_data):
    return ("--arch bart_base --finetune-from-model", bart_data / "pretrained.pt")
