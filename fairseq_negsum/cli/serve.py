"""`negsum serve`."""

import argparse

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import is_installed
from fairseq_negsum.cli import arguments, decoding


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
        "--port", type=arguments.whole_number(0, 65535), default=8000, metavar="N", help="default: 8000"
    )
    parser.add_argument("--max-bytes", type=positive, default=2**20, metavar="N", help="of a request (default: 1 MiB)")
    parser.add_argument("--max-queue", type=positive, default=128, metavar="N", help="texts under way (default: 128)")
    decoding.add_model(parser)


def _run(args: argparse.Namespace) -> None:
    if not (is_installed("fastapi") and is_installed("uvicorn")):
        raise NegsumError("the server needs FastAPI and uvicorn. In a checkout, run: pip install '.[serve]'")
    from fairseq_negsum.cli.server.running import serve

    serve(args)
