"""Loads the models, opens the port, and serves until a signal comes."""

import argparse
import ipaddress
import logging
import signal
import socket

import uvicorn

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.cli import decoding
from fairseq_negsum.cli.server.routes import build_app
from fairseq_negsum.cli.server.worker import Worker

logger = logging.getLogger(__name__)


def serve(args: argparse.Namespace) -> None:
    try:
        family = socket.AF_INET6 if ":" in args.host else socket.AF_INET
        listener = socket.create_server((args.host, args.port), family=family)
    except OSError as error:
        raise NegsumError(f"cannot listen on {args.host}, port {args.port} ({error.strerror})") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        options, summarizer = decoding.options(args), decoding.summarizer(args)
        summarizer([], **options.given())  # Refuses an option that the model lacks.
        logging.getLogger("fairseq_negsum.readers").setLevel(logging.ERROR)  # Its warnings name a request's fields.
        address, port = listener.getsockname()[:2]
        is_local = ipaddress.ip_address(address).is_loopback
        if not is_local:
            logger.warning("whoever reaches %s can use this server, and its traffic is not encrypted", address)
        checker = {"model": args.check_model, "device": args.device, "threads": args.threads}
        app = build_app(Worker(summarizer, checker, args.max_queue), options, args.max_bytes, is_local)
        # uvicorn finishes the open requests, and then raises the signal again.
        signal.signal(signal.SIGTERM, lambda *_: None)
        logger.info("Listening on http://%s:%d", f"[{address}]" if ":" in address else address, port)
        uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, lifespan="off")).run([listener])
