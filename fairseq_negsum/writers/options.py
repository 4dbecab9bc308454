"""How a summary is to be made. Light, so that the command line can use it before anything is loaded."""

import math
from dataclasses import dataclass, fields
from typing import Any, Literal, TypedDict

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.text.model_tokens import TEXT
from fairseq_negsum.text.records import Kind

LongInputs = Literal["extract", "parts", "truncate"]
LONG_INPUTS: tuple[LongInputs, ...] = ("extract", "parts", "truncate")
USUAL_WORDS = 120
"""For the joined summaries of a long input's parts."""
LONGEST_QUESTION = 500
FOR_ANY_MODEL = ("kind", "check", "masking")
_LEAST = {
    "max_words": 1,
    "max_edus": 1,
    "usual_words": 1,
    "beam": 1,
    "min_len": 0,
    "max_len": 2,
    "no_repeat_ngram_size": 0,
}


class OptionArguments(TypedDict, total=False):
    """`Options` as keyword arguments."""

    kind: Kind | None
    check: bool | None
    masking: bool | None
    ask: str | None
    max_words: int | None
    max_edus: int | None
    usual_words: int | None
    grammatical: bool | None
    trigram_blocking: bool | None
    prompt: str | None
    beam: int | None
    lenpen: float | None
    min_len: int | None
    min_len_factor: float | None
    max_len: int | None
    no_repeat_ngram_size: int | None
    long_inputs: LongInputs | None


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves a setting to the model. `min_len` and `max_len` count tokens, as fairseq-generate's do."""

    kind: Kind | None = None
    check: bool | None = None
    masking: bool | None = None
    ask: str | None = None
    max_words: int | None = None
    max_edus: int | None = None
    usual_words: int | None = None
    grammatical: bool | None = None
    trigram_blocking: bool | None = None
    prompt: str | None = None
    beam: int | None = None
    lenpen: float | None = None
    min_len: int | None = None
    min_len_factor: float | None = None
    """A summary has at least this many tokens, times the square root of its source's."""
    max_len: int | None = None
    no_repeat_ngram_size: int | None = None
    long_inputs: LongInputs | None = None

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None and (not isinstance(value, int) or value < least):
                raise NegsumError(f"{name} must be a whole number from {least}, not {value!r}")
        for name, allowed in (("kind", ("dialogue", "article")), ("long_inputs", LONG_INPUTS)):
            if getattr(self, name) not in (None, *allowed):
                raise NegsumError(f"{name} must be one of {', '.join(allowed)}, not {getattr(self, name)!r}")
        if self.prompt is not None and (not isinstance(self.prompt, str) or self.prompt.count(TEXT) != 1):
            raise NegsumError(f"the prompt must hold {TEXT} once, where the source is to stand, not {self.prompt!r}")
        if self.ask is not None and not (isinstance(self.ask, str) and 0 < len(self.ask.strip()) <= LONGEST_QUESTION):
            raise NegsumError(f"ask must be a question of 1 to {LONGEST_QUESTION} characters")
        if self.lenpen is not None and not math.isfinite(self.lenpen):
            raise NegsumError(f"lenpen must be a finite number, not {self.lenpen}")
        if self.min_len_factor is not None and not 0 <= self.min_len_factor < math.inf:
            raise NegsumError(f"min_len_factor must be 0 or more, not {self.min_len_factor}")
        if self.min_len and self.max_len and self.min_len > self.max_len:
            raise NegsumError(f"min_len ({self.min_len}) must not be above max_len ({self.max_len})")

    def given(self) -> dict[str, Any]:
        return {field.name: value for field in fields(self) if (value := getattr(self, field.name)) is not None}

    def updated(self, other: "Options") -> "Options":
        """With what `other` gives. Of two lengths that clash, the other's counts."""
        values = self.given() | other.given()
        if values.get("min_len", 0) > values.get("max_len", math.inf):
            values["min_len"] = values["max_len"] = other.max_len or other.min_len
        return Options(**values)

    def require_among(self, names: tuple[str, ...], model: str) -> None:
        """An option that would do nothing is an error."""
        for name in self.given().keys() - {*FOR_ANY_MODEL, *names}:
            raise NegsumError(
                f"--{name.replace('_', '-')} does not apply to {model}, whose options are "
                + ", ".join(f"--{other.replace('_', '-')}" for other in names)
            )
