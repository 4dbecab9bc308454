"""What is a recording, and how one is to be transcribed. Every command imports this, so it loads no library."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from fairseq_negsum.base.devices import Hardware

DEFAULT_WHISPER = "small"
Keep = Callable[[str, Callable[[], list[Any]]], list[Any]]
"""Gives what an interrupted run made under this key, or else makes it."""

_SUFFIXES = ".wav .mp3 .m4a .mp4 .mov .3gp .ogg .oga .opus .flac .webm .mkv .aac .aif .aiff .amr .wma .wmv .avi .caf"
_START = re.compile(
    rb"(?:RIFF|RF64)....(?:WAVE|AVI )|ID3[\2-\4]|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]|\0...ftyp(?!hei|mif|avi)|OggS\0"
    rb"|fLaC[\0\x80]|\x1aE\xdf\xa3|FORM....AIF|#!AMR|0&\xb2u\x8e|caff\0",
    re.DOTALL,
)


@dataclass(frozen=True)
class Speech:
    whisper: str | None = None
    language: str | None = None
    """None has Whisper tell it."""
    hardware: Hardware = field(default_factory=Hardware)
    keep: Keep = lambda _, make: make()


def is_recording(start: bytes, suffix: str) -> bool:
    """By its first bytes. The suffix counts only where those are no text, as in a damaged file."""
    is_text = start.startswith((b"\xff\xfe", b"\xfe\xff")) or re.fullmatch(rb"[^\0-\x08]+", start[:4096])
    return bool(_START.match(start)) or (suffix in _SUFFIXES.split() and not is_text)
