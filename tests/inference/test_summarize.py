import json
import subprocess

import pytest

from fairseq_negsum import NegsumError, Summarizer
from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.inference.loading import load_engine
from fairseq_negsum.readers.records import text_record
from fairseq_negsum.text.records import guess_kind
from fairseq_negsum.writers.loading import Writers
from fairseq_negsum.writers.options import Options
from tests.support import documents, seq2seq
from tests.support.commands import ENVIRONMENT, PLUGIN, shell

REPORT = documents.reports(1, 7)[0]
CHAT = "[10:02] Ann Lee: A band played while the children danced.\r\nBo: Clara stole a map\n  from the Café Zoë"


@pytest.fixture(scope="module")
def extractor(trained_extractor):
    return Summarizer.load(trained_extractor / "model")


@pytest.fixture(scope="module")
def bart(trained_bart):
    return load_engine(str(trained_bart / "model"), Writers(None, None, Hardware("cpu")))


@pytest.mark.parametrize("trained", ["trained_bart", "trained_extractor"])
def test_every_input_is_answered_in_order(trained, request, negsum, tmp_path):
    model, texts = request.getfixturevalue(trained) / "model", [REPORT["article"], " ", "Anna: I will bring the map."]
    lines = [json.dumps({"id": f"0{n}", "text": text}) for n, text in enumerate(texts)]
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.jsonl").write_text("\n".join([lines[0], '{"text": "cut', *lines[1:]]))
    (tmp_path / "in/b.pdf").write_bytes(b"%PDF-1.7")
    (tmp_path / "c.txt").write_text("")
    result = negsum("summarize --json", tmp_path / "in", tmp_path / "gone.txt", tmp_path / "c.txt", "--model", model)
    assert "3 of 7 inputs failed" in result.error()
    assert all(name in result.messages for name in ("a.jsonl, line 2", "b.pdf: this PDF", "gone.txt: No such file"))
    answers = list(map(json.loads, result.printed.splitlines()))
    assert ["error" in answer for answer in answers] == [False, True, False, False, True, True, False]
    assert [answer["id"] for answer in answers] == ["00", "1", "01", "02", "b", "gone", "c"]
    expected = [summary.summary for summary in Summarizer.load(model)(texts)]
    assert [answer["summary"] for answer in answers] == [expected[0], "", "", expected[2], "", "", ""]
    assert expected[0]
    assert expected[2]


def test_it_answers_a_pipe_before_the_pipe_ends(trained_extractor):
    command = ["negsum", "summarize", "--model", trained_extractor / "model"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=ENVIRONMENT) as process:
        process.stdin.write(json.dumps(REPORT).encode() + b"\n")
        process.stdin.flush()
        assert process.stdout.readline().decode() == REPORT["highlights"] + "\n"
    assert process.returncode == 0


def test_spans_are_in_the_input(extractor):
    result = extractor(REPORT["article"])
    assert (result.kind, [REPORT["article"][a:b] for a, b in result.spans]) == ("article", [REPORT["highlights"]])


def test_an_extract_of_a_transcript_keeps_its_speakers(extractor):
    result = extractor(CHAT)
    assert (result.kind, result.summary) == ("dialogue", "Bo: Clara stole a map from the Café Zoë")
    assert [CHAT[a:b] for a, b in result.spans] == ["Clara stole a map\n  from the Café Zoë"]
    assert extractor(CHAT, max_words=99).summary.startswith("Ann Lee: A band played while the children danced. Bo: ")


def test_the_whole_of_a_long_article_is_scored_and_the_extract_grows(extractor):
    article = " ".join(documents.FILLER * 110 + [REPORT["article"]])
    result = extractor(article)
    assert REPORT["highlights"] in result.summary
    assert len(result.spans) == 2


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(f"Anna: I will bring the map number {n}." for n in range(40)),
        "Anna: " + "lamp " * 300,
        "x" * 900,
        "It is. " * 200,
    ],
    ids=["turns", "one turn", "one word", "article"],
)
def test_parts_fit_and_lose_nothing(bart, text, caplog):
    parts = bart.parts(text_record(text, 0), Options(kind="dialogue" if "Anna:" in text else None, long_inputs="parts"))
    assert len(parts) > 1
    assert max(len(bart.writer.model.encode(part.source())) for part in parts) <= 126
    said = "".join(turn.text for part in parts for turn in part.turns)
    assert said.replace(" ", "") == "".join(text.replace("Anna:", "").split())
    assert f"summarized in {len(parts)} parts" in caplog.text


def test_the_extractor_chooses_what_bart_reads(bart, extractor, monkeypatch, caplog):
    monkeypatch.setitem(vars(bart), "_extractor", seq2seq.engine_of(extractor))
    record = text_record(
        "\n".join([*(f"Al: {line}" for line in documents.FILLER * 5), f"Bo: {REPORT['highlights']}"]), 0
    )
    (shortened,), (cut,) = (bart.parts(record, Options(long_inputs=how)) for how in ("extract", "truncate"))
    assert shortened.source().endswith(f"Bo: {REPORT['highlights']}.")
    assert record.text.startswith(cut.source())
    assert max(len(bart.writer.model.encode(part.source())) for part in (shortened, cut)) <= 126
    assert "only its beginning" in caplog.text


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Ann: Hi!\nBob: Hello", "dialogue"),
        ("Ann: Hi!", "dialogue"),
        ("Ann: Hi\tBob: Hello", "dialogue"),
        ("Minutes\n" + "Ann: one\ntwo\nthree\nBob: four\nfive\nsix\n" * 2, "dialogue"),
        ("Update: the bridge is closed.\n\nIt fell at 10:30.\n\nNobody was hurt.", "article"),
        ("By . Ann Lee . PUBLISHED: . 10:11 EST . | . UPDATED: . 11:02 EST . The bridge fell.", "article"),
        ("The mayor had one wish: to reopen it.\nShe got it.", "article"),
    ],
)
def test_dialogues_are_told_from_articles(text, kind):
    assert guess_kind(text) == kind


def test_mistakes_get_a_plain_error(extractor, trained_bart, negsum, articles, tmp_path):
    with pytest.raises(NegsumError, match="--beam does not apply to an extractor"):
        extractor("Text.", beam=2)
    with pytest.raises(NegsumError, match="max_words must be a whole number from 1"):
        extractor("Text.", max_words=0)
    with pytest.raises(TypeError, match="text 1 must be a str"):
        extractor(["Text.", None])
    for flags, message in (
        (("--model", trained_bart / "model", "--max-edus 9"), "--max-edus does not apply to an encoder-decoder"),
        (("--model", trained_bart), "folder of checkpoints"),
        (("--model", tmp_path / "a/b/c"), "there is no such folder"),
        (("--model", trained_bart / "data"), "where 'model' is needed"),
        (("--device abacus",), "'abacus' cannot be used"),
    ):
        assert message in negsum("summarize", articles / "test.jsonl", *flags).error()


def test_the_bundled_extractor_online_and_then_offline(negsum, hub):
    hub("sentence-transformers/all-MiniLM-L6-v2")
    article = PLUGIN / "cli/demo/article.txt"
    result = negsum("summarize", article)
    assert "reopen its Victorian footbridge" in result.ok().output
    assert 25 < len(result.output.split()) < 80
    assert shell("negsum summarize", article, env={"HF_HUB_OFFLINE": "1"}).ok().output.endswith(result.output)
    assert sum(path.stat().st_size for path in (PLUGIN / "inference/bundled").iterdir()) < 10**7
