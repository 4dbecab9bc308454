"""Runs fairseq's commands. This module must not import the plugin, or `--user-dir` would not be put to the test."""

import importlib
import json
import multiprocessing
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLUGIN = ROOT / "fairseq_negsum"
CASES = ROOT / "tests/cases"
ENVIRONMENT = os.environ | {
    "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
    "OMP_NUM_THREADS": "1",
    "GLOO_SOCKET_IFNAME": "lo",
}

# Importing torch and fairseq takes longer than a tiny run, so runs are forked from a process that has done it.
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(
    [
        "fairseq_cli.train",
        "fairseq_cli.generate",
        "torch._dynamo",
        "peft",
        "transformers.models.bert.modeling_bert",
    ]
)


@dataclass
class Result:
    status: int
    output: str

    def ok(self):
        assert self.status == 0, self.output[-4000:]
        return self

    def error(self):
        """The message of a run that failed cleanly."""
        assert self.status != 0, self.output[-2000:]
        assert "Traceback" not in self.output, self.output[-4000:]
        return self.output.strip().splitlines()[-1]

    def logs(self, tag):
        """The records of `--log-format json`, without the tag before their keys."""
        records = map(json.loads, re.findall(rf"\| {tag} \| (\{{.*\}})$", self.output, re.MULTILINE))
        return [{key.removeprefix(f"{tag}_"): float(value) for key, value in record.items()} for record in records]

    def lines(self, letter):
        found = re.findall(rf"^{letter}-(\d+)\t(?:.*\t)?(.*)$", self.output, re.MULTILINE)
        return [text for _, text in sorted(found, key=lambda line: int(line[0]))]


def words(*parts):
    """Strings are split as by a shell, and paths stay whole."""
    return [word for part in parts for word in (shlex.split(part) if isinstance(part, str) else [str(part)])]


def shell(*command, stdin="", env=None, cwd=None):
    done = subprocess.run(
        words(*command),
        input=stdin,
        env=ENVIRONMENT | (env or {}),
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=400,
        check=False,
    )
    return Result(done.returncode, done.stdout)


def fairseq(command, *arguments, device="--cpu"):
    with tempfile.NamedTemporaryFile("r") as log:
        flags = words(*arguments, "--user-dir", PLUGIN, device, "--num-workers 0")
        process = _forks.Process(target=_main, args=(command, flags, log.name))
        process.start()
        process.join(300)
        process.kill()
        return Result(process.exitcode, log.read())


def _main(command, flags, log):
    import torch

    torch.set_num_threads(1)
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    sys.argv = [f"fairseq-{command}", *flags]
    importlib.import_module(f"fairseq_cli.{command}").cli_main()
