"""`negsum serve`, as a process on loopback, and its routes over a worker that the test holds back."""

import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest
from fastapi.testclient import TestClient

from fairseq_negsum import NegsumError, Summarizer, Summary
from fairseq_negsum.base.pausing import on_pause, pause
from fairseq_negsum.server.jobs import Job
from fairseq_negsum.server.routes import build_app
from fairseq_negsum.server.worker import Worker
from fairseq_negsum.text.records import Record
from fairseq_negsum.writers.options import Options
from tests.support import endpoints, tiny
from tests.support.commands import ENVIRONMENT


def test_it_gives_the_commands_summaries_finishes_on_sigterm_and_logs_no_text(flan, negsum, tmp_path):
    chats = [record["dialogue"] for record in tiny.errands(4, 0)]
    flags = ["--model", str(flan), "--max-len", "8"]
    expected = negsum("summarize --json", tiny.write_json(tmp_path / "a.json", chats), *flags).ok().output
    command = [sys.executable, "-m", "fairseq_negsum", "serve", "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=ENVIRONMENT) as server:
        try:
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            assert "cannot listen" in negsum(f"serve --port {port}").error()
            body, connection = json.dumps({"texts": chats}).encode(), HTTPConnection("127.0.0.1", port, timeout=60)
            connection.request("POST", "/summarize?Anna", body[:9], {"Content-Length": len(body)})
            (health := HTTPConnection("127.0.0.1", port, timeout=60)).request("GET", "/health")
            assert json.load(health.getresponse())["status"] == "ok"
            server.send_signal(signal.SIGTERM)
            time.sleep(0.3)
            connection.send(body[9:])
            assert json.load(connection.getresponse())["results"] == list(map(json.loads, expected.splitlines()))
            assert (server.wait(30), server.stderr.read()) == (0, "")
        finally:
            server.kill()


class Held:
    name, options, inputs_at_once = "a model", ("max_words",), 96

    def __init__(self):
        self.go, self.batches = threading.Event(), []

    def summarize(self, records, options):
        self.batches.append(len(records))
        assert self.go.wait(30)
        for record in records:
            if "bad" in record.text:
                raise NegsumError("a bad text")
            if "secret" in record.text:
                raise ValueError(record.text)
        return [Summary(summary=f"{record.text} {options.max_words}", kind=record.kind) for record in records]


@pytest.fixture
def start(monkeypatch):
    """Gives a worker over an engine."""
    workers = []

    def run(engine, capacity=99):
        monkeypatch.setattr("fairseq_negsum.api.load_engine", lambda *_: engine)
        workers.append(Worker(Summarizer.load(), capacity))
        return workers[-1]

    yield run
    assert all(worker.close(10) for worker in workers)


@pytest.fixture
def served(start):
    app = build_app(start(model := Held(), 4), Options(max_words=9), 1000, 400, is_local=True)
    with TestClient(app, "http://localhost") as client:
        yield client, model


class Pausing:
    """A text that starts with "slow" is worked on until `go` is set."""

    name, options, inputs_at_once = "a model", (), 96

    def __init__(self):
        self.go, self.batches = threading.Event(), []

    def summarize(self, records, options):
        self.batches.append([record.id for record in records])
        while any(record.text.startswith("slow") for record in records) and not self.go.wait(0.002):
            pause()
        return [Summary(summary=record.id, kind="article") for record in records]


def submit(worker, *names, words=1):
    jobs = [Job(Record(name, name, name + " it" * words), Options()) for name in names]
    worker.submit(jobs)
    return jobs


def wait_until(condition):
    end = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.002)


def test_shorter_requests_pass_one_that_is_running_and_those_that_wait(start):
    worker = start(model := Pausing())
    running, waiting = submit(worker, "slow long", words=9000) + submit(worker, "long", words=9000)
    wait_until(lambda: model.batches)
    (medium,) = submit(worker, "slow medium", words=2000)
    wait_until(lambda: model.batches[1:])
    assert [job.done.result(20)["summary"] for job in submit(worker, "a", "b")] == ["a", "b"]
    assert not any(job.done.done() for job in (running, waiting, medium))
    model.go.set()
    assert [job.done.result(20)["summary"] for job in (running, waiting, medium)] == [
        "slow long",
        "long",
        "slow medium",
    ]
    assert model.batches == [["slow long"], ["slow medium"], ["a", "b"], ["long"]]


def test_a_long_request_ends_though_short_ones_never_stop(start):
    class Endless(Pausing):
        def summarize(self, records, options):
            for _ in range(20 if records[0].id == "long" else 0):
                pause()
            submit(worker, "short")
            return super().summarize(records, options)

    worker = start(Endless())
    submit(worker, "short")
    assert submit(worker, "long", words=9000)[0].done.result(20)["summary"] == "long"


def test_work_that_nobody_wants_is_dropped_and_the_rest_of_its_batch_is_done(start):
    worker = start(model := Pausing())
    *unwanted, wanted = submit(worker, "slow 1", "slow 2", "wanted")
    wait_until(lambda: model.batches)
    for job in submit(worker, "waiting") + unwanted:
        job.done.cancel()
    assert wanted.done.result(20)["summary"] == "wanted"
    assert model.batches == [["slow 1", "slow 2", "wanted"], ["wanted"]]
    wait_until(lambda: not len(worker))


@pytest.mark.parametrize("fast", [False, True])
def test_an_engine_can_do_other_work_in_its_pauses(flan, fast):
    summarizer, found = Summarizer.load(flan, fast=fast), []
    first, second = (record["dialogue"] for record in tiny.errands(2, 0))

    def other_work():
        with on_pause(lambda: None):
            found.append(summarizer(second, max_len=8))

    with on_pause(other_work):
        found.append(summarizer(first, max_len=8))
    assert found == [summarizer(second, max_len=8), summarizer(first, max_len=8)]


STUCK = """
import sys, time
from fairseq_negsum import api, cli
class Stuck:
    name, options, inputs_at_once = "a model", (), 1
    def summarize(self, records, options):
        time.sleep(99)
api.load_engine = lambda *_: Stuck()
sys.exit(cli.main(["serve", "--port", "0", "--max-queue", "2"]))
"""


def test_clients_that_have_left_hold_neither_the_queue_nor_the_exit():
    def queued():
        (health := HTTPConnection("127.0.0.1", port, timeout=20)).request("GET", "/health")
        return json.load(health.getresponse())["queued"]

    with subprocess.Popen([sys.executable, "-c", STUCK], stderr=subprocess.PIPE, text=True, env=ENVIRONMENT) as server:
        try:
            port = int(server.stderr.readline().rpartition(":")[2])
            for _ in range(3):
                with socket.create_connection(("127.0.0.1", port)) as client:
                    body = b'{"texts": ["it is", "it was"]}'
                    client.sendall(
                        b"POST /summarize HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s"
                        % (len(body), body)
                    )
                    wait_until(lambda: queued() == 2)
                    time.sleep(0.05)
                wait_until(lambda: queued() == 0)
            server.send_signal(signal.SIGTERM)
            assert (server.wait(20), server.stderr.read()) == (0, "")
        finally:
            server.kill()


def test_waiting_requests_share_a_batch_and_a_full_queue_refuses(served):
    client, model = served
    with ThreadPoolExecutor() as pool:
        replies = [pool.submit(client.post, "/summarize", json={"text": "first"})]
        while not model.batches:
            time.sleep(0.01)
        replies += [pool.submit(client.post, "/summarize", json={"text": str(n)}) for n in range(3)]
        while client.get("/health").json()["queued"] < 4:
            time.sleep(0.01)
        refused = client.post("/summarize", json={"text": "more"})
        model.go.set()
    assert (refused.status_code, refused.headers["Retry-After"], model.batches) == (503, "5", [1, 3])
    assert [reply.result().json()["summary"] for reply in replies] == ["first 9", "0 9", "1 9", "2 9"]


def test_each_text_of_a_request_succeeds_or_fails_alone(served, caplog):
    client, model = served
    model.go.set()
    texts = [[{"role": "user", "content": "hi"}], 3, "bad", "secret"]
    found = client.post("/summarize", json={"texts": texts, "max_words": 2}).json()["results"]
    assert found[0] == {"id": "0", "summary": "user: hi 2"} and all(own["error"] for own in found[1:])
    assert "secret" not in caplog.text + json.dumps(found)
    assert [client.post("/summarize", json={"text": text}).status_code for text in texts[::2]] == [200, 422]


@pytest.mark.parametrize(
    ("route", "request_", "status"),
    [
        ("summarize", {"content": b"{"}, 400),
        ("summarize", {"content": b'{"text": "\\ud83d"}'}, 400),
        ("summarize", {"json": {"txt": "x"}}, 422),
        ("summarize", {"json": {"text": "x", "max_words": 0}}, 422),
        ("summarize", {"json": {"text": "x" * 1000}}, 413),
        ("summarize", {"json": {"texts": ["x"] * 5}}, 413),
        ("summarize", {"json": {"text": "!" * 400}}, 413),
        ("summarize", {"json": {"texts": ["x " * 100] * 3}}, 413),
        ("check", {"json": {"text": "x", "summary": "A. " * 20}}, 413),
        ("summarize", {"json": {"text": "x"}, "headers": {"Host": "example.org"}}, 403),
        ("summarize", {"json": {"text": "x"}, "headers": {"Origin": "https://example.org"}}, 403),
        ("check", {"json": {"text": "x"}}, 422),
        ("other", {"json": {}}, 404),
    ],
)
def test_refusals(served, route, request_, status):
    reply = served[0].post(f"/{route}", **request_)
    assert (reply.status_code, list(reply.json()), served[1].batches) == (status, ["error"], [])


def test_checking(served, judge):
    judge(lambda _, claim: "No" if "tent" in claim else "Yes")
    chat, summaries = "Anna: I will bring the cake.\nBoris: Thanks", ["Anna will bring the cake.", "Anna has a tent."]
    good, bad = served[0].post("/check", json={"texts": [chat] * 2, "summaries": summaries}).json()["results"]
    assert good["score"] > 0.5 > bad["score"] and bad["sentences"][0]["reason"]
    assert served[0].post("/check", json={"text": chat, "summary": summaries[0]}).json() == good


def test_what_an_endpoint_echoes_stays_out_of_the_log(start, caplog):
    with endpoints.stand_in(lambda body: (403, {"error": body["messages"][-1]["content"]})) as server:
        (job,) = submit(
            start(Summarizer.load(writer="theirs", endpoint=server.address)._engine, 4), "A: my secret", words=30
        )
        assert "secret" in str(job.done.exception(30))
    assert "answered 403" in caplog.text and "secret" not in caplog.text
