"""Decodes a recording a few seconds at a time. faster-whisper's own decoder holds all of it in memory."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import IO, Any

import av
import numpy as np
import numpy.typing as npt

from fairseq_negsum.base.errors import NegsumError

RATE = 16_000
Samples = npt.NDArray[np.float32]
MOST_HOURS = 24
_NO_SIZE = 0x7FFF_0000
# FFmpeg also knows playlists, which would have it open the files and addresses that they name.
_ONLY = {"format_whitelist": "wav,mp3,mov,ogg,flac,matroska,aac,aiff,amr,asf,avi,caf", "protocol_whitelist": "none"}


class Sound:
    """Its first track, in two channels. After a pass, the attributes say what was left out."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self.tracks, self.lost_seconds = 0, 0.0

    def blocks(self, sizes: Iterable[int]) -> Iterator[Samples]:
        """(2, size) for each of `sizes`, while it lasts. Each call starts from the beginning."""
        pieces, rest = self._pieces(), np.zeros((2, 0), np.float32)
        for size in sizes:
            block, filled = np.empty((2, size), np.float32), 0
            for piece in chain([rest], pieces):
                taken, rest = np.hsplit(piece, [size - filled])
                block[:, filled : (filled := filled + taken.shape[1])] = taken
                if filled == size:
                    break
            if not filled:
                return
            yield block[:, :filled]

    def _pieces(self) -> Iterator[Samples]:
        whole = self._declared_share()
        self._file.seek(0)
        try:
            with av.open(_Nameless(self._file), "r", options=_ONLY, metadata_errors="ignore") as container:
                if not container.streams.audio:
                    raise NegsumError(f"{self._name}: there is no sound track in it")
                self.tracks, track = len(container.streams.audio), container.streams.audio[0]
                declared = float((track.duration or 0) * (track.time_base or 0)) * whole
                self._check_length(declared)
                frames = self._frames(container.demux(track), declared)
                for _, alike in groupby(frames, lambda own: (own.format.name, own.layout.name, own.sample_rate)):
                    resampler = av.AudioResampler("fltp", "stereo", RATE, frame_size=4 * RATE)
                    for frame in chain(alike, [None]):
                        yield from (
                            np.nan_to_num(np.asarray(own.to_ndarray(), np.float32)) for own in resampler.resample(frame)
                        )
        except (av.FFmpegError, OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise NegsumError(f"{self._name}: this recording is damaged or cut short ({cause})") from error

    def _declared_share(self) -> float:
        """A WAV's size by its header, over its real one. FFmpeg goes by the smaller. A stream's header has no size."""
        size, _ = self._file.seek(0, os.SEEK_END), self._file.seek(0)
        header = self._file.read(8)
        declared = int.from_bytes(header[4:], "little") + 8
        return declared / size if header.startswith(b"RIFF") and size < declared < _NO_SIZE else 1.0

    def _frames(self, packets: Iterable[Any], declared: float) -> Iterator[av.AudioFrame]:
        """Silence stands for what cannot be decoded, so that later times stay right."""
        seconds = self.lost_seconds = 0.0
        for packet in packets:
            try:
                frames = packet.decode()
            except av.FFmpegError:
                lost = min(float((packet.duration or 0) * packet.time_base), 10)
                self.lost_seconds += lost
                frames = [av.AudioFrame.from_ndarray(np.zeros((1, 1 + int(lost * RATE)), np.int16), "s16", "mono")]
                frames[0].sample_rate = RATE
            for frame in frames:
                self._check_length(seconds := seconds + frame.samples / frame.sample_rate)
                frame.pts = None
                yield frame
        self.lost_seconds += max(declared - seconds, 0)

    def _check_length(self, seconds: float) -> None:
        if seconds > MOST_HOURS * 3600:
            raise NegsumError(f"{self._name}: this recording is longer than the limit of {MOST_HOURS} hours. Split it")


class _Nameless:
    """FFmpeg would go by a file's suffix too."""

    def __init__(self, file: IO[bytes]) -> None:
        self.read, self.seek, self.tell = file.read, file.seek, file.tell
