import gzip
import io
import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

import fairseq_negsum
from fairseq_negsum import NegsumError, Summarizer
from fairseq_negsum.speech import channels, recognizer, sound, transcription
from fairseq_negsum.text.transcript import Transcript
from tests.support.recordings import RATE, placed, save, spoken

pytestmark = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
TINY = "--whisper tiny --spoken-language en"


@pytest.fixture(scope="module")
def call():
    first, second = spoken("Good morning. How can I help you today?"), spoken("I need a new table.", "en-gb")
    return placed(13, (1, 0, first), (6, 1, second), (10, 0, spoken("I will send you a new one tomorrow.")))


@pytest.fixture
def tiny(hub, tmp_path_factory, monkeypatch):
    hub("openai/whisper-tiny")
    monkeypatch.setenv("NEGSUM_CACHE", str(tmp_path_factory.getbasetemp() / "whisper"))


@pytest.fixture
def scripted(monkeypatch):
    """In Whisper's place: it hears `says`, a word a second. `heard` gets the length of each sound."""
    script = SimpleNamespace(says=["Note: I will call <you> & Bo.", "Yes."], heard=[], supported_languages=["en"])

    def transcribe(samples, *_, **__):
        script.heard.append(len(samples) / RATE)
        segments, at = [], 0
        for text in script.says:
            words = [SimpleNamespace(word=f" {own}", start=n, end=n + 1) for n, own in enumerate(text.split(), at)]
            marks = {"avg_logprob": -2 * ("?" in text), "compression_ratio": 1}
            segments.append(SimpleNamespace(start=at, end=(at := at + len(words)), words=words, **marks))
        return segments, SimpleNamespace(language="en", language_probability=1)

    script.transcribe = transcribe
    monkeypatch.setattr(recognizer, "load_whisper", lambda *_: script)
    return script


def timed(record):
    return [(turn.speaker, turn.text, turn.time, turn.cues) for turn in record.turns]


def voices(path):
    with path.open("rb") as file:
        return list(channels.Channels(sound.Sound(file, path.name)).parts())


def test_two_channels_are_two_speakers_and_the_saved_transcript_reads_alike(negsum, tiny, call, tmp_path):
    file, out = save(tmp_path / "call.m4a", call + 0.1 * call[::-1], 44_100), tmp_path / "call.vtt"
    (record,) = fairseq_negsum.read(file, whisper="tiny")
    assert [turn.speaker for turn in record.turns] == ["Speaker 1", "Speaker 2", "Speaker 1"]
    for turn, words, start in zip(record.turns, ("help you", "I need", "tomorrow"), (1, 6, 10), strict=True):
        assert words in turn.text and abs(int(turn.time[-2:]) - start) <= 1
    assert Transcript.of(record.text, record.turns).time_at(record.text.index("help")) in ("00:00:02", "00:00:03")
    negsum("read", file, TINY, "--out", out).ok()
    assert timed(fairseq_negsum.read(out)[0]) == timed(record)
    assert sorted(own.name for own in tmp_path.iterdir()) == ["call.m4a", "call.vtt"]


def test_a_mono_recording_has_no_speakers(tiny, call, tmp_path):
    (record,) = fairseq_negsum.read(save(tmp_path / "a.mp3", call.sum(0)), whisper="tiny", spoken_language="en")
    assert (record.kind, record.format, {turn.speaker for turn in record.turns}) == ("dialogue", "a recording", {""})
    assert record.turns[-1].text == "I will send you a new one tomorrow."


def test_minutes_cite_times_and_invent_no_owner(negsum, scripted, minutes, call, tmp_path):
    scripted.says = ["We decide on the tent for the trip.", "I'll bring the map by Friday."]
    minutes.draft = "Someone will bring the map by Friday."
    minutes.labels = {minutes.draft: "task"}
    result = negsum("summarize", save(tmp_path / "a.wav", call.sum(0)), "--model meeting --json").ok()
    sections = json.loads(result.output)["sections"]
    assert [(own["times"], own["owner"]) for own in sections["actions"]] == [(["00:00:08"], None)]


@pytest.mark.parametrize("suffix", [".wav", ".mp3", ".ogg", ".m4a", ".mp4"])
def test_formats_are_known_by_content_also_in_folders(scripted, call, tmp_path, suffix):
    file = save(tmp_path / f"a{suffix}", call.sum(0))
    (tmp_path / "b.txt").write_bytes(file.read_bytes())
    (tmp_path / "c.gz").write_bytes(gzip.compress(file.read_bytes()))
    (tmp_path / f"d{suffix}").write_text("Ann: Hello.\nBo: Hi.", encoding="utf-16")
    said = "Note, I will call <you> & Bo.\nYes."
    assert [own.text for own in fairseq_negsum.read(tmp_path)] == [said, said, said, "Ann: Hello.\nBo: Hi."]
    assert scripted.heard == pytest.approx([13] * 3, abs=0.2)


def test_channels_that_hold_the_same_voices_are_one(call, tmp_path):
    mono, hiss = call.sum(0), np.random.default_rng(1).normal(0, 0.003, call.shape[1])
    room = call + 0.6 * np.roll(call[::-1], 9, axis=1)
    for alike in ([mono, mono], [mono, -mono], [mono, 0 * mono], [hiss, mono], [mono, 0.2 * mono], room):
        ((_, (mixed,)),) = voices(save(tmp_path / "a.wav", np.array(alike)))
        assert mixed.std() > 0.4 * mono.std()
    assert len(voices(save(tmp_path / "a.wav", call * [[1], [0.05]]))[0][1]) == 2


def test_a_long_recording_is_cut_in_pauses_and_loses_nothing(call, tmp_path, monkeypatch):
    monkeypatch.setattr(channels, "_PART", 70)
    monkeypatch.setattr(channels, "_SEARCHED", 40)
    parts = voices(save(tmp_path / "a.wav", call))
    assert len(parts) > 1 and np.allclose(np.hstack([own for _, own in parts]), call, atol=1e-3)
    assert all(abs(call[:, round(start * RATE) :][:, :800]).max() < 1e-3 for start, _ in parts)


def test_a_word_that_is_timed_beyond_a_pause_stays_in_its_sentence():
    starts = {"Did": 0, "you?": 1, "I": 2, "did": 9, "not": 10, "go.": 15, "Well": 16, "then": 17, "we": 25, "do": 26}
    words = [SimpleNamespace(word=f" {own}", start=at, end=at + 1) for own, at in starts.items()]
    assert list(recognizer._sentences(words)) == [
        (0, "Did you?"),
        (9, "I did not go."),
        (16, "Well then"),
        (25, "we do"),
    ]


def test_silence_music_and_noise_get_no_words(scripted, tmp_path):
    time = np.arange(RATE // 2) / RATE
    notes = [sum(np.sin(2 * np.pi * 220 * 2 ** (n / 12) * k * time) / k for k in (1, 2, 3)) for n in (0, 4, 7, 12) * 4]
    for own in (0 * time, np.hstack(notes * np.exp(-4 * time)) / 4, np.random.default_rng(1).normal(0, 0.1, 5 * RATE)):
        with pytest.raises(NegsumError, match=r"a\.wav: no speech was found"):
            fairseq_negsum.read(save(tmp_path / "a.wav", own))
    assert not scripted.heard


def test_guesses_and_missing_sound_are_reported(negsum, scripted, call, tmp_path):
    scripted.says = ["It is late.", "Thanks for watching?"]
    file = save(tmp_path / "a.mp3", call.sum(0))
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    result = negsum("read", file, "--json").ok()
    assert json.loads(result.output)["text"] == "It is late."
    assert "left out, at 00:00:03" in result.messages and "seconds of it are damaged or cut off" in result.messages


def test_refusals(negsum, scripted, call, tmp_path, monkeypatch):
    file = save(tmp_path / "a.m4a", call)
    playlist = b"ffconcat version 1.0\nfile a.m4a\n#\0"
    for content in (file.read_bytes()[:20_000], b"", bytes(range(256)) * 9, playlist):
        (tmp_path / "b.m4a").write_bytes(content)
        assert "b.m4a: this recording is damaged" in negsum("read", tmp_path / "b.m4a").error()
    assert "knows no language 'english'" in negsum("read", file, "--spoken-language english").error()
    monkeypatch.setattr(sound, "MOST_HOURS", 0.001)
    assert "longer than the limit" in negsum("read", file).error()
    monkeypatch.setattr(transcription, "is_installed", lambda _: False)
    assert "pip install '.[audio]'" in negsum("read", file).error()
    assert not scripted.heard


def test_a_folder_that_is_no_whisper_is_refused(negsum, call, flan, tmp_path, monkeypatch):
    monkeypatch.setenv("NEGSUM_CACHE", str(tmp_path / "cache"))
    assert "no Whisper model" in negsum("read", save(tmp_path / "a.wav", call), "--whisper", flan).error()


def test_a_transcript_is_replaced_only_on_request_and_can_be_corrected(negsum, scripted, call, tmp_path):
    file, out = save(tmp_path / "a.wav", call.sum(0)), tmp_path / "a.vtt"
    out.write_text("mine")
    assert "--overwrite" in negsum("read", file, "--out", out).error()
    assert "ends in .vtt" in negsum("read", file, "--out", tmp_path / "a.txt").error()
    assert (out.read_text(), scripted.heard) == ("mine", [])
    negsum("read", file, "--out", out, "--overwrite").ok()
    assert timed(fairseq_negsum.read(out)[0]) == timed(fairseq_negsum.read(file)[0])
    out.write_text(out.read_text().replace("Note,", "<v Ann>Now").replace("Yes", "<v Bo>Yes"))
    turns = fairseq_negsum.read(out)[0].turns
    assert [(str(own), own.time) for own in turns] == [
        ("Ann: Now I will call <you> & Bo.", "00:00:00"), ("Bo: Yes.", "00:00:07"),
    ]  # fmt: skip


def test_a_resumed_run_does_not_transcribe_again_and_leaves_no_transcript(scripted, call, tmp_path, monkeypatch):
    def results(_, items, **__):
        for item in items:
            if stops:
                raise stops.pop()
            yield {"id": item.id, "summary": item.turns[0].speaker}

    stops, file, out = [KeyboardInterrupt], save(tmp_path / "a.wav", call), tmp_path / "a.csv"
    monkeypatch.setattr(Summarizer, "results", results)
    with pytest.raises(KeyboardInterrupt):
        Summarizer.load(lazy=True).summarize_file(file, out)
    assert (len(scripted.heard), (tmp_path / ".a.csv.progress").stat().st_mode & 0o777) == (2, 0o600)
    assert Summarizer.load(lazy=True).summarize_file(file, out) == [{"id": "a", "summary": "Speaker 1"}]
    assert (len(scripted.heard), sorted(own.name for own in tmp_path.iterdir())) == (2, ["a.csv", "a.wav"])


def test_a_wav_that_is_cut_short_says_how_much_it_lacks(call, tmp_path):
    content = save(tmp_path / "a.wav", call).read_bytes()
    streamed = content[:4] + b"\xff" * 4 + content[8:]
    for own, share in ((content, 0), (streamed, 0), (content[: len(content) // 2], 0.5)):
        heard = sound.Sound(io.BytesIO(own), "a.wav")
        assert list(heard.blocks([10**8])) and heard.lost_seconds == pytest.approx(
            share * call.shape[1] / RATE, abs=0.2
        )
