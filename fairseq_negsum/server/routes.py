"""The routes, and the limits on a request."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.version import __version__
from fairseq_negsum.outputs import results
from fairseq_negsum.outputs.results import Result
from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.records import messages_record, text_record
from fairseq_negsum.server.jobs import Job
from fairseq_negsum.server.worker import FullError, Worker
from fairseq_negsum.text.records import Failure, Kind, Record
from fairseq_negsum.writers.options import LONGEST_QUESTION, Options

_LOCAL_NAMES = ("localhost", "::1")
_SECONDS_TO_SEND = 30


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    text: Any = None
    messages: list[Any] | None = None
    texts: list[Any] | None = None
    kind: Kind | None = None

    def sources(self) -> tuple[list[object], bool]:
        """And whether they are several, which decides the reply's shape."""
        given = [own for own in (self.text, self.messages, self.texts) if own is not None]
        if len(given) != 1:
            raise HTTPException(422, "give one of 'text', 'messages' and 'texts'")
        is_list = isinstance(self.text, list) and bool(self.text) and not isinstance(self.text[0], dict)
        return (given[0], True) if is_list or self.texts is not None else (given, False)


class _ToSummarize(_Body):
    max_words: int | None = Field(None, ge=1, le=10**6)
    check: bool | None = None
    ask: str | None = Field(None, min_length=1, max_length=LONGEST_QUESTION)


class _ToCheck(_Body):
    summary: str | list[str] | None = None
    summaries: list[str] | None = None


B = TypeVar("B", bound=_Body)


def build_app(worker: Worker, defaults: Options, max_bytes: int, max_work: int, is_local: bool) -> FastAPI:
    app = FastAPI(openapi_url=None)

    async def body(request: Request, kind: type[B]) -> B:
        # Else any page in the user's browser could send work here, and by a name of its own read the reply.
        if is_local and not _is_local(request):
            raise HTTPException(403, "this server answers only programs that call it as localhost or 127.0.0.1")
        content = bytearray()
        try:
            async with asyncio.timeout(_SECONDS_TO_SEND):
                async for chunk in request.stream():
                    content += chunk
                    if len(content) > max_bytes:
                        raise HTTPException(413, f"a request may have {max_bytes:,} bytes (see --max-bytes)")
            return kind.model_validate_json(content)
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, f"the request did not arrive whole within {_SECONDS_TO_SEND} seconds") from None
        except ValidationError as error:
            first = error.errors()[0]
            status = 400 if first["type"] == "json_invalid" else 422
            raise HTTPException(status, ": ".join([*map(str, first["loc"][:1]), first["msg"]])) from None

    async def reply(
        request: Request, given: _Body, job: Callable[[int, Record], Job], failed: Callable[..., Result]
    ) -> JSONResponse:
        sources, are_several = given.sources()
        if len(sources) > worker.capacity:
            raise HTTPException(413, f"a request may hold {worker.capacity:,} texts (see --max-queue)")
        items = await run_in_threadpool(lambda: [_item(*pair, given.kind) for pair in enumerate(sources)])
        jobs = {number: job(number, item) for number, item in enumerate(items) if isinstance(item, Record)}
        if (work := await run_in_threadpool(lambda: sum(own.work for own in jobs.values()))) > max_work:
            raise HTTPException(
                413, f"this request is the work of {work:,} words, and may be that of {max_work:,} (see --max-work)"
            )
        try:
            worker.submit(list(jobs.values()))
        except FullError:
            raise HTTPException(503, "the queue is full. Try again", {"Retry-After": "5"}) from None
        waited = asyncio.gather(*(asyncio.wrap_future(own.done) for own in jobs.values()), return_exceptions=True)
        done = dict(zip(jobs, await _while_connected(request, waited), strict=True))
        found = []
        for number, item in enumerate(items):
            own = item.error if isinstance(item, Failure) else done[number]
            if isinstance(own, BaseException) and not isinstance(own, NegsumError):
                own = NegsumError(f"{type(own).__name__} inside the server")
            found.append(failed(item, own) if isinstance(own, NegsumError) else own)
        if are_several:
            return JSONResponse({"results": found})
        return JSONResponse(
            found[0], 500 if isinstance(done.get(0), BaseException) else 422 if "error" in found[0] else 200
        )

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)

    @app.get("/health")
    async def health() -> dict[str, object]:
        return {"status": "ok", "version": __version__, "queued": len(worker)}

    @app.post("/summarize")
    async def summarize(request: Request) -> JSONResponse:
        given = await body(request, _ToSummarize)
        options = defaults.updated(
            Options(kind=given.kind, check=given.check, max_words=given.max_words, ask=given.ask)
        )
        return await reply(request, given, lambda _, record: Job(record, options), results.of_summary)

    @app.post("/check")
    async def check(request: Request) -> JSONResponse:
        given = await body(request, _ToCheck)
        summaries = [given.summary] if isinstance(given.summary, str) else given.summary or given.summaries or []
        if len(summaries) != len(given.sources()[0]):
            raise HTTPException(422, "give a 'summary', or for several texts as many 'summaries'")
        options = Options(kind=given.kind, masking=defaults.masking)
        return await reply(
            request,
            given,
            lambda n, record: Job(replace(record, summary=summaries[n]), options, is_check=True),
            results.of_check,
        )

    return app


async def _while_connected(request: Request, work: asyncio.Future[list[Any]]) -> list[Any]:
    """Once the body is read, the only message left is that the client has gone. That cancels its jobs."""
    gone: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise HTTPException(499, "the client has left")
        return work.result()
    finally:
        gone.cancel()
        work.cancel()
        work.add_done_callback(lambda own: own.cancelled() or own.exception())  # Else asyncio would log it.


def _is_local(request: Request) -> bool:
    name = request.url.hostname or ""
    is_address = name.startswith("127.") and name.replace(".", "").isdecimal()
    return (is_address or name in _LOCAL_NAMES) and "origin" not in request.headers


def _item(number: int, source: object, kind: Kind | None) -> Record | Failure:
    try:
        if isinstance(source, str):
            return text_record(source, number, Fields(kind=kind))
        if not isinstance(source, list):
            raise NegsumError(f"text {number}: expected a text or a list of messages")
        return messages_record(source, number)
    except NegsumError as error:
        return Failure(str(number), error)
    except Exception as error:  # Its message might hold the text, and uvicorn would log it.
        return Failure(str(number), NegsumError(f"text {number} cannot be read ({type(error).__name__})"))
