"""Word errors against processor time for each Whisper, and what `negsum read` adds to faster-whisper's own time.

usage: python -m benchmarks.recordings DIALOGSUM_FILE WORK_FOLDER [--words 600] [--whispers tiny base small]

It needs `pip install piper-tts`, whose voices speak the dialogues. Each side is a whole process on one thread.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import signal

from fairseq_negsum.base import hub
from fairseq_negsum.base.cache import cache_folder
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.readers.records import read_records
from fairseq_negsum.speech.recognizer import DECODING
from fairseq_negsum.speech.whisper import PUBLISHED, load_whisper
from tests.support.recordings import RATE, save

VOICES = ("en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", "en/en_US/john/medium/en_US-john-medium.onnx")
PEER = """
import json, sys
from faster_whisper import WhisperModel, decode_audio
folder, file, settings = sys.argv[1:]
model = WhisperModel(folder, "cpu", compute_type="int8")
for sound in decode_audio(file, split_stereo=True) if "stereo" in file else [file]:
    print(*(segment.text for segment in model.transcribe(sound, **json.loads(settings))[0]))
"""


def synthesize(corpus: str, work: Path, words: int) -> None:
    """Clean, in a channel for each speaker, and as by telephone: 300 to 3,400 Hz, with noise 10 dB below the speech."""
    from piper import PiperVoice

    files = [[hub.download("rhasspy/piper-voices", name + end) for end in ("", ".json")] for name in VOICES]
    voices, said, pieces = [PiperVoice.load(*own) for own in files], [], []
    for turn in (turn for record in read_records(corpus) for turn in record.turns):
        if len(" ".join(said).split()) >= words:
            break
        voice = voices[channel := len(said) % 2]
        sound = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(turn.text)])
        sound = np.pad(signal.resample_poly(sound, RATE, voice.config.sample_rate), (0, RATE // 2)) / 2
        pieces.append(np.outer(np.eye(2)[channel], sound))
        said.append(turn.text)
    mono = (stereo := np.hstack(pieces)).sum(axis=0)
    band = signal.butter(6, (300, 3400), "bandpass", fs=RATE, output="sos")
    speech, noise = (signal.sosfilt(band, own) for own in (mono, np.random.default_rng(1).normal(size=len(mono))))
    save(work / "clean.m4a", mono)
    save(work / "stereo.m4a", stereo)
    save(work / "telephone.wav", speech + noise * speech.std() / noise.std() / 10**0.5, 8000)
    (work / "said.json").write_text(json.dumps({"turns": said, "seconds": len(mono) / RATE}))


def timed(*command: object) -> tuple[float, str]:
    environment = os.environ | {"OMP_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1", "CUDA_VISIBLE_DEVICES": ""}
    before = os.times()
    done = subprocess.run([sys.executable, *map(str, command)], env=environment, stdout=subprocess.PIPE, check=True)
    return sum(os.times()[2:4]) - sum(before[2:4]), done.stdout.decode()


def ours(file: Path, whisper: str) -> tuple[float, list[str]]:
    seconds, output = timed("-m", "fairseq_negsum", "read", file, "--json", "--whisper", whisper)
    return seconds, [turn["text"] for turn in json.loads(output)["turns"]]


def word_errors(said: list[str], heard: list[str]) -> str:
    """After Whisper's own normalization of case, marks and numbers."""
    from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

    right, found = (EnglishTextNormalizer({})(" ".join(own)).split() for own in (said, heard))
    return f"{Levenshtein.distance(right, found)} of {len(right)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("work", type=Path)
    parser.add_argument("--words", type=int, default=600)
    parser.add_argument("--whispers", nargs="*", default=["tiny", "base", "small"])
    parser.add_argument("--against", default="tiny", help="for the time beside faster-whisper alone: the hardest case")
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    if not (args.work / "said.json").exists():
        args.work.mkdir(parents=True, exist_ok=True)
        synthesize(args.corpus, args.work, args.words)
    said = json.loads((args.work / "said.json").read_text())
    print(f"{len(said['turns'])} turns, {said['seconds']:.0f} seconds")
    for whisper in args.whispers:
        load_whisper(whisper, Hardware("cpu"))  # So that no conversion is timed.
        for name in ("clean.m4a", "telephone.wav"):
            seconds, heard = ours(args.work / name, whisper)
            print(f"{whisper}, {name}: {word_errors(said['turns'], heard)} wrong, {seconds:.1f} s", flush=True)
    load_whisper(args.against, Hardware("cpu"))
    folder = next(cache_folder().glob(f"*--{PUBLISHED[f'openai/whisper-{args.against}'][0]}"))
    for file in [args.work / "clean.m4a", args.work / "stereo.m4a"] * args.rounds:
        seconds, heard = ours(file, args.against)
        same, usual = (timed("-c", PEER, folder, file, json.dumps(own))[0] for own in (DECODING, {"vad_filter": True}))
        print(
            f"{file.name}: {word_errors(said['turns'], heard)} wrong, {len(heard)} turns, {seconds:.1f} s. Alone: "
            f"{same:.1f} s with our settings, {usual:.1f} s with only its voice detector",
            flush=True,
        )


if __name__ == "__main__":
    main()
