"""What a model's files say of it, and the search that follows from them. Both engines get theirs from here."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError, first_line
from fairseq_negsum.writers.options import Options

CONFIG_FILE, GENERATION_FILE, DECODING_FILE = FILES = ("config.json", "generation_config.json", "decoding.json")
LENGTH_STEP = 32
"""Sources that reach the same multiple of this many tokens get the same search, and so can share a batch."""
_POSITIONS = ("max_position_embeddings", "n_positions")
_USUAL = Options(beam=1, lenpen=1.0, min_len=0, no_repeat_ngram_size=0)
_USUAL_MAX_LEN, _USUAL_POSITIONS, _HARMLESS_MIN_LEN = 100, 512, 3


@dataclass(frozen=True)
class Search:
    """Lengths count tokens as fairseq-generate does: neither the decoder's start token nor the end token."""

    beam: int
    lenpen: float
    min_len: int
    max_len: int
    no_repeat_ngram_size: int


@dataclass(frozen=True)
class Settings:
    """Nothing else of a model's generation settings is used, so it never samples or gives several summaries."""

    architecture: str
    options: Options
    source_positions: int
    target_positions: int
    bos: int | None
    eos: int
    pad: int
    start: int
    forced: tuple[int, ...]
    """What every summary starts with, after `start`."""
    banned: list[list[int]]
    repetition_penalty: float
    early_stopping: bool

    @classmethod
    def read(cls, folder: Path, name: str) -> "Settings":
        """decoding.json counts first, then generation_config.json, and then what config.json says for summarizing."""
        config, generation, decoding = (_read(folder / file) for file in FILES)
        if not config:
            raise NegsumError(f"{name}: this folder does not hold a whole Hugging Face model (it has no {CONFIG_FILE})")
        if not config.get("is_encoder_decoder") and "decoder_start_token_id" not in config | generation:
            raise NegsumError(f"{name}: this is a {config.get('model_type')} model, but this needs an encoder-decoder")
        ids = {key: value for key, value in config.items() if key.endswith("_token_id") and "forced" not in key}
        task = (config.get("task_specific_params") or {}).get("summarization") or {}
        given: Any = task | ids | generation if generation else task | config
        try:
            options = _options(given, task.get("prefix")).updated(Options(**decoding))
            eos = given["eos_token_id"][0] if isinstance(given["eos_token_id"], list) else given["eos_token_id"]
            pad = given.get("pad_token_id", eos)
            source, target = (
                next(
                    (config[key] for key in (f"max_{side}_position_embeddings", *_POSITIONS) if key in config),
                    _USUAL_POSITIONS,
                )
                for side in ("encoder", "decoder")
            )
            return cls(
                config["model_type"], options, source, target, given.get("bos_token_id"), eos, pad,
                start=given.get("decoder_start_token_id", pad),
                forced=tuple(given[key] for key in ["forced_bos_token_id"] if key in given),
                banned=[[id_] for id_ in given.get("suppress_tokens", ())] + given.get("bad_words_ids", []),
                repetition_penalty=float(given.get("repetition_penalty", 1)),
                early_stopping=given.get("early_stopping") is True,
            )  # fmt: skip
        except (NegsumError, KeyError, TypeError, ValueError) as error:
            raise NegsumError(
                f"{name}: one of its decoding settings is wrong or missing ({first_line(error)})"
            ) from error

    def search(self, given: Options, source_length: int) -> Search:
        """The model's own least length is made to fit a short source, which it would else pad with inventions."""
        options: Any = _USUAL.given() | self.options.given() | given.given()
        least, most = options["min_len"], options.get("max_len", _USUAL_MAX_LEN)
        if given.max_len is None:
            most = max(most, least)
        elif given.min_len is None and least > _HARMLESS_MIN_LEN:
            least = min(least, most // 2)
        if self.expects_more(given, source_length):
            least = min(least, _HARMLESS_MIN_LEN)
        most = min(most, self.target_positions - 2)
        if given.min_len is None or given.min_len_factor is not None:
            rounded = -(-source_length // LENGTH_STEP) * LENGTH_STEP - LENGTH_STEP // 2
            least = max(least, int(min(options.get("min_len_factor", 0) * rounded**0.5, rounded / 4, most * 3 / 4)))
        return Search(options["beam"], options["lenpen"], min(least, most), most, options["no_repeat_ngram_size"])

    def expects_more(self, given: Options, source_length: int) -> bool:
        """Is the model's own least length more than a third of this source?"""
        return given.min_len is None and (self.options.min_len or 0) > max(_HARMLESS_MIN_LEN, source_length // 3)


def generation_settings(search: Search) -> dict[str, Any]:
    """In transformers' terms, whose lengths count the decoder's start token and the end token too."""
    return {
        "num_beams": search.beam,
        "length_penalty": search.lenpen if search.beam > 1 else None,
        "no_repeat_ngram_size": search.no_repeat_ngram_size,
        "min_length": search.min_len + 1,
        "max_length": search.max_len + 2,
    }


def _options(given: dict[str, Any], prefix: str | None) -> Options:
    least = given.get("min_new_tokens", given["min_length"] - 1 if given.get("min_length") else None)
    most = given["max_new_tokens"] - 1 if "max_new_tokens" in given else given.get("max_length", _USUAL_MAX_LEN + 2) - 2
    return Options(
        prompt=f"{prefix}{{text}}" if prefix else None,
        beam=given.get("num_beams"),
        lenpen=given.get("length_penalty"),
        min_len=least and min(least, most),
        max_len=max(most, 2),
        no_repeat_ngram_size=given.get("no_repeat_ngram_size"),
    )


def _read(path: Path) -> dict[str, Any]:
    """Without the settings that are null."""
    try:
        return (
            {key: value for key, value in json.loads(path.read_bytes()).items() if value is not None}
            if path.exists()
            else {}
        )
    except (OSError, ValueError, AttributeError) as error:
        raise NegsumError(f"{path}: this is not a JSON object ({first_line(error)})") from error
