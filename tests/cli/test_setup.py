"""Set-up and packaging, without the network."""

import re
import shutil
import sys
import zipfile

import pytest

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.cli.setup import steps as install
from tests.support.commands import ROOT, shell


@pytest.fixture
def checkout(tmp_path):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "experiments", "negsum-demo", "*.pt")
    return shutil.copytree(ROOT, tmp_path / "a checkout", ignore=ignored)


def test_the_wheel_holds_the_hook_and_the_sample(checkout):
    shell(sys.executable, "-m build --wheel --no-isolation", cwd=checkout).ok()
    names = set(zipfile.ZipFile(next(checkout.glob("dist/*.whl"))).namelist())
    assert {"fairseq_negsum_hook.pth", "fairseq_negsum_hook.py", "fairseq_negsum/cli/demo/train.json"} <= names
    assert {path.relative_to(checkout).as_posix() for path in checkout.glob("fairseq_negsum/**/*.*")} <= names


def test_a_wrong_python_or_a_missing_compiler_gets_a_plain_message(checkout, tmp_path):
    old = tmp_path / "python"
    old.write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.8.10 || exit 1\n')
    old.chmod(0o755)
    message = shell(checkout / "run/quickstart.sh", env={"PYTHON": str(old), "NEGSUM_SKIP_SETUP": ""}).error()
    assert "is Python 3.8.10, but Python 3.11 or 3.12 is needed" in message
    message = shell(checkout / "run/setup.sh", env={"PYTHON": sys.executable, "CXX": "no-such-c++"}).error()
    assert "needs a C++ compiler, and no-such-c++ was not found" in message
    assert not (checkout / ".venv").exists()


@pytest.mark.parametrize("package", ["fairseq", "en_core_web_sm"])
def test_commands_ask_for_setup_until_it_has_run(negsum, splits, corpus, tmp_path, monkeypatch, package):
    monkeypatch.setattr("fairseq_negsum.base.requirements.is_installed", lambda name: name != package)
    for command in (("prepare dialogues --sentencepiece 99", *splits), ("demo",)):
        assert (
            f"{package} is not installed yet. Run `negsum setup`" in negsum(*command, "--out", tmp_path / "out").error()
        )
    assert not (tmp_path / "out").exists()
    negsum("negatives --cue salient-drop", corpus / "val.json").ok()


def test_setup_checks_and_installs_nothing_twice(negsum, monkeypatch):
    monkeypatch.setattr(install, "pip_install", pytest.fail)
    monkeypatch.setattr(install.spacy_model, "install", pytest.fail)
    assert negsum("setup").ok().output.startswith("Ready: fairseq 0.12.")


def test_when_neither_download_connects_the_message_says_what_to_do(monkeypatch):
    def offline(*_):
        raise NegsumError("no route")

    monkeypatch.setattr(install.spacy_model, "run_python", offline)
    monkeypatch.setattr(install.spacy_model, "pip_install", offline)
    with pytest.raises(NegsumError, match=r"from spaCy or from conda-forge. Copy its wheel"):
        install.spacy_model.install()


def test_help_and_scoring_import_nothing_heavy(corpus, tmp_path):
    (tmp_path / "program.py").write_text(
        "import sys\nfrom fairseq_negsum.cli import main\n"
        "main(['score', '--hypotheses', sys.argv[1], '--references', sys.argv[1]])\n"
        "print(sorted({'torch', 'fairseq', 'spacy', 'transformers'} & set(sys.modules)))"
    )
    assert shell(sys.executable, tmp_path / "program.py", corpus / "val.json").ok().output.endswith("\n[]\n")


COMMANDS = (
    ",setup,demo,summarize,explain,prepare,prepare dialogues,prepare cues,prepare documents,negatives,annotate,export,"
    "lead,baseline,score,compare,study,study sheets,study results"
)


@pytest.mark.parametrize("command", COMMANDS.split(","))
def test_every_help_shows_an_example_and_imports_nothing_heavy(command):
    output = shell("negsum", command, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).ok().output
    assert "negsum " in output.rpartition("\n\n")[2]
    assert not re.search(r"\| +(torch|numpy|spacy|fairseq)$", output, re.MULTILINE)
