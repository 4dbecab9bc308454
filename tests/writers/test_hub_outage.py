"""A model from a mock hub on loopback is whole, or is refused."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from fairseq_negsum import NegsumError
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.hub import load_model, load_tokenizer
from fairseq_negsum.writers.seq2seq.loading import load_seq2seq

NAME, COMMIT, PROMPT = "me/model", "a" * 40, "tl;dr: {text}"


@pytest.fixture
def mock_hub(flan, tmp_path, monkeypatch):
    """It serves `folder`, and answers 503 for what `is_down`. Like a mirror's, its 404s say little."""
    hub = SimpleNamespace(folder=shutil.copytree(flan, tmp_path / "repository"), is_down=lambda _: False)
    (hub.folder / "decoding.json").write_text(json.dumps({"prompt": PROMPT}))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            file = hub.folder / self.path.rpartition("/")[2]
            status = 503 if hub.is_down(file.name) else 200 if file.is_file() else 404
            body = file.read_bytes() if status == 200 else b""
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            if status == 200:
                self.send_header("X-Repo-Commit", COMMIT)
                self.send_header("ETag", hashlib.sha1(body).hexdigest())
            elif status == 404 and file.name != "decoding.json":
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        for name, value in (("ENDPOINT", address), ("HUGGINGFACE_CO_URL_TEMPLATE", template)):
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", address)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None, raising=False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("time.sleep", lambda _: None)  # Between its tries.
        monkeypatch.setenv("NEGSUM_CACHE", str(tmp_path / "cache"))
        yield hub
        server.shutdown()


def prompt(fast=False):
    return load_seq2seq(NAME, Hardware("cpu"), fast).settings.options.prompt


@pytest.mark.parametrize("file", ["decoding.json", "generation_config.json", "tokenizer_config.json", "tokenizer.json"])
def test_a_file_that_cannot_be_fetched_is_not_done_without(mock_hub, file):
    mock_hub.is_down = file.__eq__
    with pytest.raises(NegsumError, match=f"the hub cannot be asked for {file}"):
        prompt()
    mock_hub.is_down = lambda _: False
    assert prompt() == PROMPT


def test_nor_does_transformers_do_without_one(mock_hub, huggingface_bart):
    mock_hub.folder, mock_hub.is_down = huggingface_bart, {"merges.txt", "generation_config.json"}.__contains__
    with pytest.raises(NegsumError):
        load_tokenizer(NAME)
    with pytest.raises(NegsumError, match=r"generation_config\.json"):
        load_model("AutoModelForSeq2SeqLM", NAME)
    mock_hub.is_down = lambda _: False
    assert load_tokenizer(NAME).tokenize("Anna will") == load_tokenizer(str(huggingface_bart)).tokenize("Anna will")


@pytest.mark.parametrize("expected", [PROMPT, None])
def test_a_model_that_was_fetched_needs_no_hub(mock_hub, monkeypatch, expected):
    if expected is None:
        (mock_hub.folder / "decoding.json").unlink()
    assert prompt() == expected
    mock_hub.is_down = lambda _: True
    assert prompt() == expected
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert prompt() == prompt(fast=True) == expected
