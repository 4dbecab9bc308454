"""A model on the user's own server, which speaks OpenAI's protocol, as Ollama, llama.cpp and vLLM do."""

import json
import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

import urllib3

from fairseq_negsum.base.errors import ModelError, NegsumError, first_line
from fairseq_negsum.base.pausing import pause
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.writer import Prompt, Reply

T = TypeVar("T")
KEY = "NEGSUM_API_KEY"
_IN_FLIGHT, _SURE = 8, 5.0
_LONGEST = 3400  # Of a prompt, so that it fits with its answer into the 4,096 tokens that Ollama allows by default.
_THINKING = re.compile(r"\A.*</think>|\A\s*<think>.*", re.DOTALL)
_FEWEST_TOKENS = re.compile(r"[^\W\d_](?:[a-zA-Z']|[^\0-\x7f\s])*|\d+|(?<=\w)[.,:;!?](?=\s)")
"""No tokenizer joins two of these. A word may hold apostrophes and vowel signs."""
_ENDS = (None, "stop", "eos", "eos_token", "end_turn")
_OPTIONAL = ("chat_template_kwargs", "seed", "logprobs", "top_logprobs")
_HINTS = {401: f". Set {KEY}", 403: f". Check {KEY}", 404: ". Check the address and --writer"}
_HINTS |= dict.fromkeys((301, 302, 303, 307, 308), ". No redirect is followed: give the last address")
_LONGEST_WAIT = 60.0
_TIMEOUT = urllib3.Timeout(connect=10, read=900)


class _Retry(urllib3.Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        """A spent quota may ask for hours."""
        return min(super().parse_retry_after(retry_after), _LONGEST_WAIT)


_RETRIES = _Retry(
    2, read=False, redirect=False, allowed_methods=None, status_forcelist=(429, 502, 503), backoff_factor=1,
    raise_on_status=False,
)  # fmt: skip


class Endpoint:
    """It follows no redirect and uses no proxy, so the text and the key go only where the user said."""

    follows_instructions, defaults = True, Options(max_len=2048)  # With room for a model that thinks first.
    options: tuple[str, ...] = ("max_len",)

    def __init__(self, address: str, name: str, in_flight: int | None = None) -> None:
        try:
            url = urllib3.util.parse_url(address)
        except ValueError:
            url = urllib3.util.Url()
        if url.scheme not in ("http", "https") or not url.host or url.auth:
            raise NegsumError(f"--endpoint takes an address such as http://localhost:11434/v1. A key goes in {KEY}")
        path = (url.path or "").rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url, self._place = url._replace(path=f"{path}/chat/completions").url, f"{url.scheme}://{url.netloc}"
        self._key, self.name, self._in_flight = os.environ.get(KEY, "").strip(), name, in_flight or _IN_FLIGHT
        if not (self._key.isascii() and self._key.isprintable()):
            raise NegsumError(f"{KEY} holds characters that no key has")
        # A server may close a kept connection just as it is used again.
        headers = {"Connection": "close", "Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        logging.getLogger("urllib3").setLevel(logging.ERROR)  # It would log each retry, with the address's query.
        self._pool = urllib3.PoolManager(headers=headers, maxsize=self._in_flight, timeout=_TIMEOUT)

    def can_spell(self, character: str) -> bool:
        return True

    def size(self, text: str) -> int:
        """A generous guess, since the server keeps its tokenizer to itself."""
        return max(len(text.encode(errors="replace")) // 3, len(re.findall(r"[^\W\d]+|\S", text)))

    def room(self, prompt: Prompt) -> int:
        return _LONGEST - sum(self.size(message["content"]) for message in prompt.messages())

    def write(self, prompts: Sequence[Prompt], options: Options) -> Iterator[list[Reply]]:
        most = self.defaults.updated(options).max_len or 0
        return self._each(lambda prompt: [self._reply(prompt, most)], prompts)

    def weigh(self, prompts: Sequence[Prompt], words: Sequence[str]) -> Iterator[list[float]]:
        """By the log-probabilities of its first token, or else by the word that it wrote."""

        words = [word.strip() for word in words]

        def weights(prompt: Prompt) -> list[float]:
            asked = replace(prompt, start="", subject=f"{prompt.subject}\n{prompt.start}".rstrip())
            text, choice = self._answer(asked, self.defaults.max_len or 0, logprobs=True, top_logprobs=10)
            text = text.removeprefix(prompt.start)
            chances = {text: 0.0, **{word: -_SURE for word in words if not _begins(text, word)}}
            with suppress(LookupError, TypeError, ValueError):
                token = (first := choice["logprobs"]["content"][0])["token"]
                if any(_begins(token, word) and _begins(text, word) for word in words):
                    chances = {str(own["token"]): float(own["logprob"]) for own in first["top_logprobs"]} or chances
            least = min(chances.values())
            return [max((p for own, p in chances.items() if _begins(own, word)), default=least) for word in words]

        return self._each(weights, prompts)

    def scores(self, prompts: Sequence[Prompt], sentences: Sequence[str]) -> Iterator[tuple[int, list[float]]]:
        raise ModelError(
            "an endpoint cannot say how likely a given sentence is, which `explain` needs. Use a local writer, or "
            "`summarize --out notes.md`, which gives each sentence with its turns"
        )

    def _each(self, ask: Callable[[Prompt], T], prompts: Sequence[Prompt]) -> Iterator[T]:
        with ThreadPool(self._in_flight) as pool:  # Its end drops what has not been sent, and waits for nothing.
            for result in [pool.apply_async(ask, [prompt]) for prompt in prompts]:
                while not result.ready():
                    pause()
                    result.wait(0.2)
                yield result.get()

    def _reply(self, prompt: Prompt, most: int) -> Reply:
        return Reply(self._answer(prompt, most)[0])

    def _answer(self, prompt: Prompt, most: int, **more: object) -> tuple[str, Any]:
        messages = prompt.messages()
        if prompt.start:
            messages[-1]["content"] += f'\nBegin with "{prompt.start}".'
        settings = {"temperature": 0, "seed": 0, "max_tokens": most, "chat_template_kwargs": {"enable_thinking": False}}
        found = self._post({"model": self.name, "messages": messages, **settings, **more})
        try:
            choice, read = found["choices"][0], int((found.get("usage") or {}).get("prompt_tokens") or 0)
            text, end = _THINKING.sub("", choice["message"].get("content") or "").strip(), choice.get("finish_reason")
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
            raise ModelError(f"{self._place}: its reply is no chat completion. Is this the right address?") from None
        if 0 < read < (least := sum(len(_FEWEST_TOKENS.findall(message["content"])) for message in messages)):
            raise NegsumError(
                f"{self._place} cut the prompt: it read {read:,} tokens of at least {least:,}. Give its model a "
                "context of 4,096 tokens or more"
            )
        if end not in _ENDS or not text:
            cause = "is empty" if end in _ENDS else f"was cut short ({self._quoted(end)})"
            raise NegsumError(f"{self._place}: its reply {cause}. Raise the model's context or --max-len")
        return text.encode(errors="replace").decode(), choice

    def _post(self, body: dict[str, Any]) -> Any:
        try:
            response = self._pool.request("POST", self._url, json.dumps(body), retries=_RETRIES, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", None) or error
            why = self._quoted(first_line(cause.__cause__ or cause))
            raise ModelError(f"{self._place}: the server does not answer ({why})") from None
        found = None
        with suppress(ValueError, RecursionError):
            found = json.loads(response.data)
        if response.status == 200:
            return found
        said = found.get("error", found) if isinstance(found, dict) else response.reason
        said = self._quoted(said.get("message", said) if isinstance(said, dict) else said)
        if response.status in (400, 422) and (refused := [own for own in _OPTIONAL if own in body and own in said]):
            return self._post({name: own for name, own in body.items() if not name.endswith(tuple(refused))})
        kind = NegsumError if response.status in (400, 413, 422, 500) else ModelError  # Else no input would do better.
        answered, hint = f"{self._place} answered {response.status}", _HINTS.get(response.status, "")
        refusal = kind(f"{answered} ({said}){hint}")
        refusal.for_a_log = answered + hint
        raise refusal

    def _quoted(self, said: object) -> str:
        """The server's words, on one line and without the key."""
        return " ".join((str(said).replace(self._key, KEY) if self._key else str(said)).split())[:200]


def _begins(text: str, word: str) -> bool:
    return re.match(rf"\W*{re.escape(word)}\b", text, re.IGNORECASE) is not None
