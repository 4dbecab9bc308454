"""`negsum serve`, as a process on loopback, and its routes over a worker that the test holds back."""

import json
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest
from fastapi.testclient import TestClient

from fairseq_negsum import NegsumError, Summarizer, Summary
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.cli.server.routes import build_app
from fairseq_negsum.cli.server.worker import Worker
from fairseq_negsum.writers.options import Options
from tests.support import tiny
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
def served():
    worker = Worker(Summarizer(model := Held(), None, Hardware()), {}, capacity=4)
    with TestClient(build_app(worker, Options(max_words=9), 1000, is_local=True), "http://localhost") as client:
        yield client, model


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
