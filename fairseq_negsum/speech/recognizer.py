"""One voice's sound to sentences with their times."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from faster_whisper.vad import get_speech_timestamps

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.speech.settings import DEFAULT_WHISPER, Speech
from fairseq_negsum.speech.sound import Samples
from fairseq_negsum.speech.whisper import load_whisper
from fairseq_negsum.text.sentences import ends_a_sentence, sentences

Said = tuple[float, str | None]
"""A start in seconds, and a sentence. None stands for words that cannot be trusted."""

_VOICE = {"min_speech_duration_ms": 150}  # The onset of a note can pass for a shorter one.
DECODING = {
    "vad_filter": True,
    "vad_parameters": _VOICE,
    "condition_on_previous_text": False,  # Else one invention is repeated to the end.
    "word_timestamps": True,  # A segment can span a pause, and so the other speaker's turn.
    "temperature": (0.0, 0.2, 0.4),
}
_LEAST_LOG_PROBABILITY, _MOST_COMPRESSION = -1.0, 2.4  # Whisper's own signs of a guess and of a loop.
_PAUSE, _MOST_WORDS = 1.0, 60


class Recognizer:
    """For one recording. The language that it becomes sure of holds for the rest."""

    def __init__(self, speech: Speech) -> None:
        self._speech, self._language = speech, speech.language

    def __call__(self, samples: Samples, reached: Callable[[float], object]) -> Iterator[Said]:
        if not _has_voice(samples):
            return
        name = self._speech.whisper or DEFAULT_WHISPER
        model = load_whisper(name, self._speech.hardware)
        if self._language and self._language not in model.supported_languages:
            raise NegsumError(f"Whisper {name} knows no language {self._language!r}. Give a code such as en or de")
        segments, found = model.transcribe(samples, self._language, **DECODING)
        if found.language_probability > 0.9:
            self._language = found.language
        words: list[Any] = []
        for segment in segments:
            reached(segment.end)
            if segment.avg_logprob < _LEAST_LOG_PROBABILITY or segment.compression_ratio > _MOST_COMPRESSION:
                yield float(segment.start), None
            else:
                words += segment.words
        yield from _sentences(words)


def _has_voice(samples: Samples) -> bool:
    """It stops at the first. With none, Whisper is neither fetched nor asked."""
    size = 512 * 1000
    return any(get_speech_timestamps(samples[start : start + size], **_VOICE) for start in range(0, len(samples), size))


def _sentences(words: list[Any]) -> Iterator[Said]:
    """A pause ends one too. But Whisper may time a first or last word on the wrong side of it."""
    first = timed = 0
    for number, word in enumerate(words, 1):
        is_over = number in (len(words), first + _MOST_WORDS) or len(sentences(word.word + words[number].word)) > 1
        if not is_over and words[number].start - word.end > _PAUSE:
            if number - first == 1 and not ends_a_sentence(word.word):
                timed = number
            else:
                is_over = ends_a_sentence(word.word) or not ends_a_sentence(words[number].word)
        if is_over:
            # A colon is Whisper's choice of a pause, and would be read as ending a speaker's name.
            text = re.sub(r":(?!\d)", ",", "".join(own.word for own in words[first:number])).strip()
            if any(map(str.isalnum, text)):
                yield float(words[timed].start), text
            first = timed = number
