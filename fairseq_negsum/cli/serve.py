"""`negsum serve`."""

import argparse
import os
import signal

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import is_installed
from fairseq_negsum.cli import arguments, decoding
from fairseq_negsum.server import MAX_BYTES, MAX_QUEUE, MAX_WORK, PORT


def add_command(commands: arguments.Commands) -> None:
    parser = arguments.new_command(
        commands,
        "serve",
        "answer POST /summarize, POST /check and GET /health over HTTP",
        'negsum serve --port 8000\n  curl localhost:8000/summarize --json \'{"text": "Al: Lunch?\\nBo: At noon."}\'',
        _run,
    )
    positive = arguments.whole_number(1)
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s. There is no authentication")
    parser.add_argument(
        "--port", type=arguments.whole_number(0, 65535), default=PORT, metavar="N", help="default: %(default)s"
    )
    for name, default, told in (
        ("bytes", MAX_BYTES, "of a request"),
        ("work", MAX_WORK, "words and signs that the models read for a request"),
        ("queue", MAX_QUEUE, "texts under way"),
    ):
        parser.add_argument(
            f"--max-{name}", type=positive, default=default, metavar="N", help=f"{told} (default: {default:,})"
        )
    decoding.add_model(parser)


def _run(args: argparse.Namespace) -> None:
    if not (is_installed("fastapi") and is_installed("uvicorn")):
        raise NegsumError("the server needs FastAPI and uvicorn. In a checkout, run: pip install '.[serve]'")
    from fairseq_negsum.server.running import serve

    def on_listening(port: int) -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)  # uvicorn finishes the open requests, and then raises it again.

    given = {name: getattr(args, name) for name in ("host", "port", "max_bytes", "max_work", "max_queue")}
    if not serve(decoding.summarizer(args), on_listening=on_listening, **given, **decoding.options(args).given()):
        os._exit(0)  # Nobody waits for what the model is doing, and Python's own exit could crash under it.
