"""Loads the models, opens the port, and serves until a signal comes."""

import ipaddress
import logging
import socket
from collections.abc import Callable
from typing import Unpack

import uvicorn

from fairseq_negsum.api import Summarizer
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.server import MAX_BYTES, MAX_QUEUE, MAX_WORK, PORT
from fairseq_negsum.server.routes import build_app
from fairseq_negsum.server.worker import Worker
from fairseq_negsum.writers.options import OptionArguments, Options

logger = logging.getLogger(__name__)


def serve(
    summarizer: Summarizer,
    *,
    host: str = "127.0.0.1",
    port: int = PORT,
    max_bytes: int = MAX_BYTES,
    max_work: int = MAX_WORK,
    max_queue: int = MAX_QUEUE,
    on_listening: Callable[[int], object] = lambda port: None,
    **options: Unpack[OptionArguments],
) -> bool:
    """`negsum serve`. Gives False where a model is still at a piece of work that nobody waits for."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise NegsumError(f"cannot listen on {host}, port {port} ({error.strerror})") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        summarizer([], **options)  # Loads the model, and refuses an option that it lacks.
        logging.getLogger("fairseq_negsum.readers").setLevel(logging.ERROR)  # Its warnings name a request's fields.
        address, port = listener.getsockname()[:2]
        is_local = ipaddress.ip_address(address).is_loopback
        if not is_local:
            logger.warning("whoever reaches %s can use this server, and its traffic is not encrypted", address)
        app = build_app(worker := Worker(summarizer, max_queue), Options(**options), max_bytes, max_work, is_local)
        try:
            on_listening(port)
            logger.info("Listening on http://%s:%d", f"[{address}]" if ":" in address else address, port)
            uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, lifespan="off")).run([listener])
        finally:
            has_stopped = worker.close(seconds=1)
    return has_stopped
