"""A writer on the user's server, against a stand-in."""

import json
import socket
import threading
import time
from types import SimpleNamespace

import pytest

from fairseq_negsum.base.errors import ModelError, NegsumError
from fairseq_negsum.base.pausing import on_pause
from fairseq_negsum.writers.endpoint import KEY, Endpoint
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.writer import Prompt
from tests.support.endpoints import completion, stand_in

SECRET = "sk-made-up-123"
TICKET = (
    "Customer: My order 4471 was charged twice to my card 4111 1111 1111 1111.\n"
    "Agent: I am sorry. I refunded the second charge for order 4471.\n"
)
SUMMARY = "The customer was charged twice for order 4471. The agent refunded the second charge."


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv(KEY, raising=False)
    with stand_in() as own:
        yield own


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    found = []
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=found.append, time=time.time))
    return found


@pytest.fixture
def ticket(server, tmp_path, monkeypatch):
    """A command's input and flags. The server writes `SUMMARY`, and believes it."""
    monkeypatch.setenv("NEGSUM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("fairseq_negsum.base.hub.download", lambda *own: pytest.fail(f"{own} was downloaded"))
    server.answer = lambda body: completion("Yes" if body.get("logprobs") else SUMMARY)
    (tmp_path / "ticket.txt").write_text(TICKET)
    return tmp_path / "ticket.txt", f"--writer large --endpoint {server.address}"


def written(address, *sources, in_flight=None):
    prompts = [Prompt("{text}", own) for own in sources or ["Hello"]]
    return (reply.text for (reply,) in Endpoint(address, "large", in_flight).write(prompts, Options()))


def said(body):
    return body["messages"][-1]["content"]


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_request(server, path):
    prompt = Prompt("Sum up {text}.", "this", "The", "Be brief.")
    assert next(Endpoint(server.address + path, "large").write([prompt], Options(max_len=9)))[0].text == "Fine."
    (request,) = server.requests
    assert (request.path, request.headers["Content-Type"]) == ("/v1/chat/completions", "application/json")
    assert [request.body[own] for own in ("model", "temperature", "max_tokens")] == ["large", 0, 9]
    assert [own["content"] for own in request.body["messages"]] == ["Be brief.", 'Sum up this.\nBegin with "The".']


@pytest.mark.parametrize("address", ["localhost:11434", "ftp://localhost", "http://", f"http://a:{SECRET}@localhost"])
def test_an_odd_address_is_refused(address):
    with pytest.raises(NegsumError, match="takes an address such as") as caught:
        Endpoint(address, "large")
    assert SECRET not in str(caught.value)


def test_several_requests_are_in_flight_and_results_keep_their_order(server):
    together = threading.Barrier(4, timeout=20)

    def answer(body):
        together.wait()
        time.sleep(0.01 * (8 - int(said(body))))
        return completion(said(body))

    server.answer = answer
    assert list(written(server.address, *"01234567", in_flight=4)) == list("01234567")


def test_an_interrupt_waits_for_no_reply_and_sends_no_more(server):
    released = threading.Event()
    server.answer = lambda _: released.wait(20) and completion("Fine.")

    def interrupt():
        if len(server.requests) == 2:
            raise KeyboardInterrupt

    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt), on_pause(interrupt):
        list(written(server.address, *"abcdef", in_flight=2))
    assert time.monotonic() - start < 10
    released.set()
    time.sleep(0.3)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "reply",
    [completion("<think>Hm.\n</think>\n\nFine."), completion("Hm.</think>Fine."), completion("Fine.", "eos", 0)],
)
def test_thinking_is_left_out(server, reply):
    server.answer = lambda _: reply
    assert list(written(server.address)) == ["Fine."]


@pytest.mark.parametrize(
    ("reply", "kind", "message", "tries"),
    [
        (completion("Fine.", read=2), NegsumError, "cut the prompt: it read 2 tokens of at least 3", 1),
        (completion("Fi", "length"), NegsumError, r"was cut short \(length\)", 1),
        (completion(None), NegsumError, "is empty", 1),
        (completion("<think>Hm."), NegsumError, "is empty", 1),
        ((200, b"<html>"), ModelError, "no chat completion", 1),
        ((200, {"choices": []}), ModelError, "no chat completion", 1),
        ((400, {"error": {"message": "too\nlong"}}), NegsumError, r"answered 400 \(too long\)", 1),
        ((401, {"error": f"{SECRET} is wrong"}), ModelError, rf"401 \({KEY} is wrong\). Set {KEY}", 1),
        ((404, b""), ModelError, r"404 \(Not Found\). Check the address", 1),
        ((429, {"message": "slow down"}), ModelError, r"429 \(slow down\)", 3),
        ((500, {"error": "x" * 195 + SECRET}), NegsumError, r"500 \(x+NEGSU\)", 1),
    ],
)
def test_a_failure_is_one_line_without_the_key(server, monkeypatch, reply, kind, message, tries):
    monkeypatch.setenv(KEY, SECRET)
    server.answer = lambda _: reply
    with pytest.raises(NegsumError, match=message) as caught:
        list(written(server.address, "one two three"))
    assert (caught.type, len(server.requests), SECRET[:5] in str(caught.value)) == (kind, tries, False)


def test_a_word_of_one_token_is_not_taken_for_a_cut(server):
    server.answer = lambda _: completion("Fine.", read=2)
    assert list(written(server.address, "don't नमस्ते")) == ["Fine."]


def test_a_busy_server_is_asked_again_within_a_minute(server, waits):
    replies = iter([(429, {}, {"Retry-After": "9000"}), completion("Fine.")])
    server.answer = lambda _: next(replies)
    assert (list(written(server.address)), waits) == (["Fine."], [60])


def test_a_setting_that_the_server_refuses_is_left_out(server):
    refusal = 400, {"error": {"message": "Unrecognized request argument supplied: chat_template_kwargs"}}
    server.answer = lambda body: refusal if "chat_template_kwargs" in body else completion("Fine.")
    assert list(written(server.address)) == ["Fine."]


def test_a_server_that_is_down_is_one_line(negsum, ticket):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        result = negsum("summarize", ticket[0], "--writer large --endpoint", address)
    assert f"{address}: the server does not answer" in result.error()
    assert "Retry" not in result.messages


def test_no_redirect_is_followed_and_no_proxy_used(server, monkeypatch):
    with stand_in() as other:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.address)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        server.answer = lambda _: (307, b"", {"Location": f"{other.address}/v1/chat/completions"})
        with pytest.raises(ModelError, match=r"307 .* No redirect is followed"):
            list(written(server.address))
    assert (len(server.requests), other.requests) == (1, [])


def test_the_key_comes_only_from_its_own_variable(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-other")
    list(written(server.address))
    monkeypatch.setenv(KEY, f"{SECRET}\n")
    list(written(server.address))
    assert [own.headers["Authorization"] for own in server.requests] == [None, f"Bearer {SECRET}"]
    monkeypatch.setenv(KEY, f"{SECRET}\nmore")
    with pytest.raises(NegsumError, match=f"^{KEY} holds characters that no key has$"):
        Endpoint(server.address, "large")


@pytest.mark.parametrize(
    ("text", "top", "wanted"),
    [
        ("Yes", {"Yes": -0.5, " no": -2.0, "The": -3.0}, [-0.5, -2.0]),
        ("Yes", {"Yes": -0.5, "The": -3.0}, [-0.5, -3.0]),
        ("**No**, it is not.", {"**": -0.1, "The": -3.0}, [-5.0, 0.0]),
        ("Yes.", None, [0.0, -5.0]),
        ("Nobody knows.", None, [-5.0, -5.0]),
    ],
)
def test_words_are_weighed_by_log_probabilities_or_else_by_the_reply(server, text, top, wanted):
    listed = [{"token": token, "logprob": own} for token, own in (top or {}).items()]
    server.answer = lambda _: completion(text, logprobs=top and {"content": [listed[0] | {"top_logprobs": listed}]})
    assert list(Endpoint(server.address, "large").weigh([Prompt("{text}", "So?")], ["Yes", "No"])) == [wanted]


def test_the_command_masks_secrets_first_and_downloads_nothing(negsum, server, ticket, tmp_path):
    assert json.loads(negsum("summarize --json", *ticket).ok().output)["summary"] == SUMMARY
    assert all("4471" in said(own.body) and "4111 1111" not in said(own.body) for own in server.requests)
    assert not (tmp_path / "cache").exists()


def test_explain_says_what_an_endpoint_cannot_do(negsum, server, ticket, tmp_path):
    result = negsum("explain", *ticket, "--out", tmp_path / "page.html")
    assert "an endpoint cannot say how likely a given sentence is" in result.error()
    assert server.requests == []


def test_an_endpoint_needs_a_name(negsum, server, ticket):
    assert "--endpoint needs --writer" in negsum("summarize", ticket[0], "--endpoint", server.address).error()
