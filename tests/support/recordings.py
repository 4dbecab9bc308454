"""Synthesized speech, in any format."""

import io
import subprocess

import av
import numpy as np

RATE = 16_000
CODECS = {".wav": "pcm_s16le", ".mp3": "libmp3lame", ".ogg": "libopus", ".m4a": "aac", ".mp4": "aac"}


def decoded(wave):
    from faster_whisper import decode_audio

    return decode_audio(io.BytesIO(wave))


def spoken(text, voice="en-us"):
    command = ["espeak-ng", "--stdout", "-s", "150", "-v", voice, text]
    return decoded(subprocess.run(command, capture_output=True, check=True).stdout)


def placed(seconds, *pieces):
    """Two channels, from (start, channel, samples)."""
    sound = np.zeros((2, int(seconds * RATE)), np.float32)
    for start, channel, samples in pieces:
        sound[channel, int(start * RATE) :][: len(samples)] += samples
    return sound


def save(path, sound, rate=RATE):
    sound = np.atleast_2d(sound).astype(np.float32)
    layout = "mono" if len(sound) == 1 else "stereo"
    with av.open(str(path), "w") as container:
        stream = container.add_stream(CODECS[path.suffix], rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(sound), "fltp", layout)
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path
