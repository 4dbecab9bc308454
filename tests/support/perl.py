"""The real ROUGE-1.5.5."""

import subprocess

from benchmarks import rouge_script


def run_script(folder, hypotheses, references, split):
    command = rouge_script.command(folder, hypotheses, references, split, 100)
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
