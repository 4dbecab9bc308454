"""A recording to turns."""

import hashlib
import logging
import os
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import IO, Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import is_installed
from fairseq_negsum.base.terminal import visible
from fairseq_negsum.speech.settings import Speech
from fairseq_negsum.text.turns import Turn, join_turns
from fairseq_negsum.text.webvtt import clock

logger = logging.getLogger(__name__)

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


def transcribe(file: IO[bytes], name: str, speech: Speech) -> tuple[Turn, ...]:
    if not is_installed("faster_whisper"):
        raise NegsumError(f"{name}: a recording needs faster-whisper. In a checkout, run: pip install '.[audio]'")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # The voice detector's runtime would report its use.
    heard = sorted(_heard(file, name, speech), key=lambda own: own[:2])
    if not (said := [own for own in heard if own[2]]):
        raise NegsumError(f"{name}: no speech was found in it, only silence, music or noise")
    if unsure := [clock(round(start)) for start, _, text in heard if not text]:
        more = " and later" * (len(unsure) > 5)
        logger.warning("%s: what Whisper could not make out is left out, at %s%s", name, ", ".join(unsure[:5]), more)
    has_speakers = len({channel for _, channel, _ in said}) > 1
    return join_turns(
        Turn(f"Speaker {channel + 1}" * (has_speakers and not number), text, clock(round(start)))
        for channel, run in groupby(said, lambda own: own[1])
        for number, (start, _, text) in enumerate(run)
    )


def _heard(file: IO[bytes], name: str, speech: Speech) -> Iterator[tuple[float, int, Any]]:
    """Each sentence's start, channel and text."""
    from tqdm import tqdm

    from fairseq_negsum.speech.channels import Channels
    from fairseq_negsum.speech.recognizer import Recognizer
    from fairseq_negsum.speech.sound import RATE, Samples, Sound

    channels, recognizer = Channels(sound := Sound(file, name)), Recognizer(speech)
    if not channels.seconds:
        raise NegsumError(f"{name}: this recording is empty or damaged")
    if sound.lost_seconds > 0.3:  # Encoders pad less.
        logger.warning("%s: %.1f seconds of it are damaged or cut off, and are left out", name, sound.lost_seconds)
    if sound.tracks > 1:
        logger.warning("%s: only the first of its %d sound tracks is read", name, sound.tracks)

    def recognized(samples: Samples, done: float, share: float) -> list[Any]:
        return list(recognizer(samples, lambda at: bar.update(max(min(done + share * at, bar.total) - bar.n, 0))))

    with tqdm(desc=visible(f"transcribing {name}"), total=channels.seconds, bar_format=_BAR, delay=2) as bar:
        for start, voices in channels.parts():
            for channel, samples in enumerate(voices):
                key = f"{hashlib.sha256(samples.data).hexdigest()[:32]} {speech.whisper} {speech.language}"
                share = 1 / len(voices)
                make = partial(recognized, samples, start + channel * share * len(samples) / RATE, share)
                yield from ((start + at, channel, text) for at, text in speech.keep(key, make))
        bar.update(bar.total - bar.n)
