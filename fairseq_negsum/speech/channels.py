"""What a recording's loudness says: whether its channels are two speakers, and where it can be cut."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fairseq_negsum.speech.sound import RATE, Samples, Sound

_STEP = RATE // 10
# In steps. Whisper gets five minutes at a time, up to the quietest moment of their last half minute.
_PART, _SEARCHED = 3000, 300
_LEAST_ALONE = 3
_AUDIBLE, _CLEARLY = 0.1, 3  # Ratios of amplitudes: -20 dB and 10 dB.


class Channels:
    def __init__(self, sound: Sound) -> None:
        """It takes one pass."""
        self._sound, levels, agreement = sound, [np.zeros((2, 1), np.float32)], 0.0
        for block in sound.blocks(repeat(100 * _STEP)):
            steps = np.pad(block, ((0, 0), (0, -block.shape[1] % _STEP))).reshape(2, -1, _STEP)
            levels.append(steps.std(axis=2))
            agreement += float(block[0] @ block[1])
        # (2, steps): the loudest of each step and its neighbours, which allows for an echo's delay.
        padded = np.hstack([*levels, levels[0], levels[0]])
        self._levels = sliding_window_view(padded, 3, axis=1).max(axis=2)
        self._sign = -1 if agreement < 0 else 1  # Channels that are wired in opposite phase would cancel out.
        self._own = _own_steps(self._levels)
        self.seconds = (self._levels.shape[1] - 1) * _STEP / RATE

    def parts(self) -> Iterator[tuple[float, list[Samples]]]:
        """Each one's start in seconds, and its sound: for each of two speakers, or of all together."""
        starts, loudness = [0], self._levels.sum(axis=0)
        while (end := starts[-1] + _PART) < len(loudness):
            starts.append(end - 1 - int(loudness[end - _SEARCHED : end][::-1].argmin()))
        for start, block in zip(starts, self._sound.blocks(np.diff([*starts, len(loudness)]) * _STEP), strict=False):
            if self._own is None:
                yield start * _STEP / RATE, [(block[0] + self._sign * block[1]) / 2]
            else:
                block *= self._own[:, start : start + _PART].repeat(_STEP, axis=1)[:, : block.shape[1]]
                yield start * _STEP / RATE, list(block)


def _own_steps(levels: Samples) -> Samples | None:
    """0 where a channel only echoes the other, else 1. None unless most of the sound is in one or the other alone.

    A stereo microphone hears each voice in both channels, and its words must not be written twice.
    """
    relative = levels / np.maximum(np.quantile(levels, 0.995, axis=1, keepdims=True), 1e-3)
    alone = (relative > _AUDIBLE) & (relative > _CLEARLY * relative[::-1])
    if alone.sum(axis=1).min() < _LEAST_ALONE or 2 * alone.sum() < (relative > _AUDIBLE).any(axis=0).sum():
        return None
    leaks = np.array([[np.median(relative[n, alone[1 - n]] / relative[1 - n, alone[1 - n]])] for n in range(2)])
    return np.array(relative >= 2 * leaks * relative[::-1], np.float32)
