"""The commands that are run, and a table whose rows may fail one by one."""

import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.support.commands import PLUGIN, ROOT, shell

ONE_GPU = "--distributed-world-size 1"


def python(module, *arguments):
    return shell(sys.executable, "-m", module, *arguments, cwd=ROOT)


def negsum(*arguments):
    return python("fairseq_negsum", *arguments).ok()


def fairseq(command, data, *flags):
    return python(f"fairseq_cli.{command}", data, "--user-dir", PLUGIN, ONE_GPU, "--num-workers 0", *flags)


def in_use(*arguments):
    output = python("benchmarks.gpu.in_use", *arguments).ok().output
    return json.loads(re.findall(r"^\{.*", output, re.MULTILINE)[-1])


def table(header, rows, only, together=False):
    """`rows` maps a name to the function that gives its cells. True if one failed."""

    def row(name):
        try:
            print(f"| {name} | {' | '.join(map(str, rows[name]()))} |", flush=True)
        except AssertionError as error:
            print(f"FAILED: {name}\n{str(error)[-2000:]}", flush=True)
            return True
        return False

    print(f"\n| | {' | '.join(header)} |\n|{' --- |' * (len(header) + 1)}", flush=True)
    with ThreadPoolExecutor(os.cpu_count() if together else 1) as pool:
        return any(list(pool.map(row, filter(re.compile(only).search, rows))))
