"""Times the drafts of a file of tickets, with no check: by our writer, and by llama.cpp with the same model in 4 bits.

    python -m benchmarks.writer_speed tickets.jsonl smollm3-q4_0.gguf path/to/llama-server

write_gguf.py makes that file. Run this on an idle Linux machine, after one `negsum summarize` has converted our copy.
Each side gets the product's ticket prompt and two threads, and is timed from its process's start. Ours decodes as the
product does, grounded, which takes a second row for each ticket. llama.cpp has 8 slots, caches prompts, and is asked
through `Endpoint`, so its answer's first words are requested and not forced. Memory is the most that was resident.

A fair peer is built for this processor (`cmake -DGGML_NATIVE=ON`). conda-forge's build 9222 uses only SSE3, so one
without AVX2 is refused unless `--any-build` is given. Flags after `--` go to llama-server, and override those here.
"""

import argparse
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import urllib3

from fairseq_negsum import NegsumError, read
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.forms import FORMS
from fairseq_negsum.text.masking import masked
from fairseq_negsum.writers.endpoint import KEY, Endpoint
from fairseq_negsum.writers.loading import SMOLLM3, Writers
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.reading import Reading, about
from fairseq_negsum.writers.writer import Prompt, Reply

SLOTS, CONTEXT, OPTIONS = 8, 2048, Options(max_len=320)


class Peer(Endpoint):
    def _reply(self, prompt: Prompt, most: int) -> Reply:
        """One draft that runs into the limit does not end the run."""
        try:
            return super()._reply(prompt, most)
        except NegsumError as error:
            if "cut short" not in str(error):
                raise
            return Reply("", was_cut=True)


def prompts(arguments: argparse.Namespace) -> list[Prompt]:
    form = FORMS["ticket"]
    readings = [Reading(masked(own), "dialogue") for own in read(arguments.tickets)[: arguments.limit]]
    return [about(own.text(), *form.asked(own, form.words), is_grounded=True) for own in readings]


def counted(replies: list[list[Reply]], process: int) -> dict[str, float]:
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]
    words, cut = sum(len(own.text.split()) for (own,) in replies), sum(own.was_cut for (own,) in replies)
    return {"drafts": len(replies), "cut": cut, "words": words, "peak GB": int(peak) * 1024 / 1e9}


def write_here(arguments: argparse.Namespace) -> None:
    writer = Writers(arguments.writer, None, Hardware("cpu", arguments.threads)).large
    print(json.dumps(counted(list(writer.write(prompts(arguments), OPTIONS)), os.getpid())))


def ours() -> dict[str, float]:
    start, command = time.perf_counter(), [sys.executable, "-m", "benchmarks.writer_speed", "--here", *sys.argv[1:]]
    return json.loads(subprocess.check_output(command)) | {"seconds": time.perf_counter() - start}


def peer(arguments: argparse.Namespace) -> dict[str, float]:
    asked = prompts(arguments)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = (
        f"--host 127.0.0.1 --port {port} -t {arguments.threads} -tb {arguments.threads} -np {SLOTS} "
        f"-c {SLOTS * CONTEXT} --cache-prompt --cache-ram 0 --device none --jinja --no-warmup --offline -lv 4"
    )  # Each slot keeps the prompts' common start. No ticket comes twice, so a further cache would only cost.
    command, start = [arguments.server, "-m", arguments.gguf, *flags.split(), *arguments.flags], time.perf_counter()
    with tempfile.NamedTemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            while not is_ready(port):
                if server.poll() is not None:
                    sys.exit(Path(log.name).read_text(errors="replace")[-2000:])
                time.sleep(0.05)
            print(build := "".join(re.findall("system_info.*", Path(log.name).read_text(errors="replace"))), flush=True)
            if not (arguments.any_build or re.search("(AVX2|NEON) = 1", build)):
                sys.exit("This llama-server uses no AVX2, so it is no fair peer. Build one, or give --any-build")
            replies = list(Peer(f"http://127.0.0.1:{port}", "smollm3", SLOTS).write(asked, OPTIONS))
            return counted(replies, server.pid) | {"seconds": time.perf_counter() - start}
        finally:
            server.kill()


def is_ready(port: int) -> bool:
    with suppress(urllib3.exceptions.HTTPError):
        return urllib3.request("GET", f"http://127.0.0.1:{port}/health", retries=False).status == 200
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("tickets", "gguf", "server"):
        parser.add_argument(name)
    parser.add_argument("flags", nargs="*")
    parser.add_argument("--writer", default=SMOLLM3)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--limit", type=int, help="only the first tickets")
    parser.add_argument("--any-build", action="store_true")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_intermixed_args()
    if arguments.here:
        return write_here(arguments)
    os.environ.pop(KEY, None)
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(arguments.threads)))
    other, own = peer(arguments), ours()
    print(f"| | {' | '.join(own)} |\n|{' --- |' * (len(own) + 1)}")
    for name, row in (("negsum", own), ("llama.cpp", other)):
        print(f"| {name} | {' | '.join(str(round(value, 1)) for value in row.values())} |")
    print(f"\nnegsum takes {own['seconds'] / other['seconds']:.2f} of llama.cpp's time.")


if __name__ == "__main__":
    main()
