"""Every form of file gives the same records as the clean one."""

import gzip
import io
import json
import zipfile

import docx
import openpyxl
import py7zr
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.evaluation.summary_files import read_references
from fairseq_negsum.readers import limits, sources
from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.records import read_dialogues, read_records, text_record, try_records
from fairseq_negsum.text.records import Failure
from fairseq_negsum.text.transcript import Transcript
from fairseq_negsum.text.turns import Dialogue, Turn

TURNS = (Turn("Zoë Lee", "At 10:30? See https://example.org/a and more"), Turn("Bob", "Yes <3 & bye"))
EXPECTED = [Dialogue("007", TURNS, "They meet."), Dialogue("8", TURNS[1:], "Bob agrees.")]
RECORDS = [{"ID": d.id, "Conversation": "\n".join(map(str, d.turns)), "Summary": d.summary} for d in EXPECTED]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
MESSAGES = (
    "Conversation ID,id,Sender,Message,summary\n007,1,Zoë Lee,At 10:30? See https://example.org/a and more,\n"
    "8,2,Bob,Yes <3 & bye,Bob agrees.\n007,3,Bob,Yes <3 & bye,They meet.\n"
)


def write_xlsx(path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("chats")
    for row in (
        ["Export"],
        [],
        [" ID ", "Conversation", "Summary"],
        *([int(r["ID"]), *list(r.values())[1:]] for r in RECORDS),
    ):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(path)


def write_7z(path):
    with py7zr.SevenZipFile(path, "w") as archive:
        for name, text in {"README.txt": "Hello", "train.json": "[]", "val.json": json.dumps(RECORDS)}.items():
            archive.writestr(text, name)


def write_zip(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../chats.jsonl", LINES)


def write_parquet(path):
    nested = [{"id": d.id, "turns": list(map(vars, d.turns)), "summary": d.summary} for d in EXPECTED]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(nested), path)


WRITERS = {
    "a.xlsx": write_xlsx,
    "corpus.7z": write_7z,
    "a.zip": write_zip,
    "a.parquet": write_parquet,
    "a.jsonl.gz": lambda path: path.write_bytes(gzip.compress(LINES.encode())),
    "a.jsonl": lambda path: path.write_bytes(LINES.encode("utf-16-le")),
    "wrapped.json": lambda path: path.write_text(json.dumps({"version": 1, "data": RECORDS}, indent=1)),
    "messages.csv": lambda path: path.write_text(MESSAGES),
}


@pytest.mark.parametrize("name", WRITERS)
def test_corpora(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert read_dialogues(str(tmp_path / name), split="valid") == EXPECTED
    references = read_references(str(tmp_path / name) + "/val.json" * (name == "corpus.7z"))
    assert (references.ids, references.texts) == (["007", "8"], ["They meet.", "Bob agrees."])
    assert [record.turns for record in references.records] == [dialogue.turns for dialogue in EXPECTED]


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "messages.csv"])
def test_a_cut_file_is_refused_by_name(tmp_path, name):
    WRITERS[name](tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-31])
    with pytest.raises(NegsumError, match=name):
        read_dialogues(str(tmp_path / name), split="valid")


CHATS = {
    "plain": "Zoë Lee: At 10:30? See\nhttps://example.org/a\nand more\n\nBob:Yes <3 & bye\n",
    "stamped": "[09:01] Zoë Lee: At 10:30? See https://example.org/a and more\nBob (9:02 AM): Yes <3 & bye",
    "android": (
        "31/12/2023, 23:58 - Messages and calls are end-to-end encrypted. Tap to learn more.\n"
        '31/12/2023, 23:58 - Bob changed the subject from "a" to "Trip: 2024"\n'
        "31/12/2023, 23:59 - Zoë Lee: At 10:30? See\nhttps://example.org/a and more\n"
        "1/1/24, 12:01\u202fAM - Bob: <Media omitted>\n"
        "1/1/24, 12:01\u202fAM - Bob: Yes <3 & bye <This message was edited>\n"
    ),
    "iphone": (
        "[31.12.23, 23:58:01] Trip: \u200eMessages and calls are end-to-end encrypted.\n"
        "[31.12.23, 23:59:00] Zoë Lee: At 10:30? See https://example.org/a\nand more\n"
        "\u200e[01.01.24, 00:01:00] Bob: \u200eimage omitted\n[01.01.24, 00:01:09] ~\u202fBob: Yes <3 & bye\n"
    ),
    "zoom": (
        "WEBVTT\n\nNOTE Made by: a program\n\n1\n00:00:01.000 --> 00:00:02.000\nZoë Lee: At 10:30? See\n\n"
        "2\n00:00:02.000 --> 00:00:03.000\nhttps://example.org/a\nand more\n\n"
        "3\n00:03.000 --> 00:04.000\nBob: Yes <3 & bye"
    ),
    "teams": (
        "WEBVTT\n\nab-12/3-0\n00:00:01.000 --> 00:00:02.000 align:start\n<v Zoë Lee>At 10:30? See https://example.org/a\n"
        "and more</v>\n\nab-12/4-0\n00:00:03.000 --> 00:00:04.000\n<v Bob>Yes &lt;3 &amp; bye</v>\n"
    ),
    "srt": (
        "1\n00:00:01,000 --> 00:00:02,000\nZoë Lee: At 10:30? See https://example.org/a\n<i>and more</i>\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\nBob: Yes <3 & bye\n"
    ),
    "one line": "# Zoë Lee: At 10:30? See https://example.org/a and more # Bob: Yes <3 & bye",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", CHATS)
def test_chats(tmp_path, name, encoding):
    (tmp_path / "007.txt").write_bytes(CHATS[name].replace("\n", "\r\n").encode(encoding))
    (record,) = read_records(str(tmp_path / "007.txt"))
    assert (record.id, record.kind, record.turns) == ("007", "dialogue", TURNS)


def test_in_an_export_a_line_without_a_stamp_is_never_a_speaker():
    assert text_record("1/2/23, 10:00 - Al: Bring\nNote: the map", 0).turns == (Turn("Al", "Bring Note: the map"),)


ARTICLES = {
    "a.html": "<html><head><title>x</title><script>a<b</script></head><body><nav>Home</nav><article><h1>Bridge &amp; "
    "café</h1><!-- x --><p>It <b>will</b>\n close<a href='u'>.</a></p></article><footer>Us</footer>",
    "a.md": "---\ntitle: x\n---\n# Bridge & café\n\nIt **will**\n[close](https://example.org).\n\n```\ncode\n```\n",
    "a.story": "Bridge & café\n\nIt will close.\n\n@highlight\n\nIt closes",
    "a.docx": None,
}


@pytest.mark.parametrize("name", ARTICLES)
def test_articles(tmp_path, name):
    if name == "a.docx":
        document = docx.Document()
        document.add_heading("Bridge & café")
        document.add_table(1, 1).cell(0, 0).paragraphs[0].add_run("It will close.")
        document.save(tmp_path / name)
    else:
        (tmp_path / name).write_text(ARTICLES[name])
    (record,) = read_records(str(tmp_path))
    assert (record.id, record.kind, record.text) == ("a", "article", "Bridge & café\n\nIt will close.")


def test_source_and_target_files(tmp_path):
    (tmp_path / "a.source").write_text("A: x <eot> B: y\nC: z\n")
    (tmp_path / "a.target").write_text("One.\nTwo.\n")
    first, _ = read_dialogues(str(tmp_path / "a.source"), Fields(turn_separator="<eot>"))
    assert first == Dialogue("0", (Turn("A", "x"), Turn("B", "y")), "One.")
    (tmp_path / "a.target").write_text("One.\n")
    with pytest.raises(NegsumError, match=r"a.source has 2 lines, but .*a.target has 1"):
        read_dialogues(str(tmp_path / "a.source"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.odt", b"PK", "ODT files cannot be read"),
        ("a", b"%PDF-1.4", "this PDF is damaged"),
        ("a.txt", b"x" * 1001, "longer than the limit"),
        ("a.jsonl", b'{"text": "' + b"x" * 1001, "line 1: one record or line is longer"),
        ("a.json", b'{"text": ' + b"[" * 101 + b"]" * 101 + b"}", "limit is 100 levels"),
        ("a.jsonl.gz", gzip.compress(b"\n" * 10**6), "expand to more than the limit"),
    ],
    ids=range(6),
)
def test_refusals(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)
    monkeypatch.setattr(limits, "EXPANSION_ALWAYS_ALLOWED", 1000)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(NegsumError, match=message):
        read_dialogues(str(tmp_path / name))


@pytest.mark.parametrize("name", ["a.xlsx", "corpus.7z", "a.zip", "a.parquet"])
def test_every_kind_of_archive_has_the_limit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "EXPANSION_RATIO", 0)
    monkeypatch.setattr(limits, "EXPANSION_ALWAYS_ALLOWED", 10)
    WRITERS[name](tmp_path / name)
    with pytest.raises(NegsumError, match="expand to more than the limit"):
        read_dialogues(str(tmp_path / name), split="valid")


@given(
    texts=st.lists(st.text('aé🙂 "\\\n,:{[', max_size=12), min_size=1, max_size=4),
    size=st.integers(1, 9),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    indent=st.sampled_from([None, 1]),
)
def test_the_size_of_the_pieces_that_are_read_changes_nothing(tmp_path_factory, texts, size, encoding, indent):
    path = tmp_path_factory.getbasetemp() / "pieces.json"
    content = json.dumps([{"n": 1.5, "article": text} for text in texts], ensure_ascii=False, indent=indent)
    path.write_bytes(content.replace("\n", "\r\n").encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "_CHUNK", size)
        assert [record.text for record in read_records(str(path))] == texts


PIECES = [
    "Al",
    ": ",
    ":",
    " ",
    "\n",
    "\r",
    "\t",
    " # ",
    "[10:02] ",
    "(1:00)",
    "10",
    "1/2/23, 10:00 - ",
    "WEBVTT\n",
    "<v B>",
]


@given(st.lists(st.sampled_from([*PIECES, "0:01.0 --> 0:02.0\n", '{"text":', '"', "}", ",", "id,text"])).map("".join))
def test_any_text_is_read_or_refused_and_its_words_can_be_found_again(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        for record in try_records("-"):
            if not isinstance(record, Failure):
                spoken = Transcript.of(record.text, record.turns).spoken
                assert len(spoken) == len(record.text)
                assert spoken.split() == [word for turn in record.turns for word in turn.text.split()]


def test_samsums_layouts(samsum):
    published = read_dialogues(str(samsum / "test.json"))
    for name, fields, most_dialogues, most_summaries in (
        ("test.csv", Fields(), 0, 0),
        ("test.jsonl", Fields(), 0, 1),
        ("test.other-fields.jsonl", Fields("context", "response"), 0, 0),
        ("test.source", Fields(), 23, 0),
    ):
        pairs = list(zip(published, read_dialogues(str(samsum / "layouts" / name), fields), strict=True))
        said = [[[(t.speaker, "".join(t.text.split())) for t in d.turns] for d in pair] for pair in pairs]
        assert sum(a != b for a, b in said) <= most_dialogues, name
        assert sum(a.summary.split() != b.summary.split() for a, b in pairs) <= most_summaries, name


def test_dialogsum_and_qmsum_as_they_are(real_data):
    first = read_dialogues(str(real_data("dialogsum") / "dev.jsonl"), need_summaries=True)[0]
    assert (first.id, first.turns[0].speaker) == ("dev_0", "#Person1#")
    meetings = read_dialogues(str(real_data("qmsum") / "meetings.jsonl"), need_summaries=True)
    assert len(meetings) == 8
    assert all(meeting.summary and len(meeting.turns) > 50 and meeting.turns[0].speaker for meeting in meetings)


def said(tmp_path, name, content, **fields):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    records = try_records(str(tmp_path / name), Fields(**fields))
    return [str(r.error) if isinstance(r, Failure) else (r.id, *map(str, r.turns)) for r in records]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("ticket_id,sender,message\n7,A,x\n8,B,y\n7,B,z", [("7", "A: x", "B: z"), ("8", "B: y")]),
        ("chatId,participant,text\n7,A,x\n8,B,y", [("7", "A: x"), ("8", "B: y")]),
        ("id,name,text\n7,A,x\n7,B,y", [("7", "A: x", "B: y")]),
        ("id,speaker,dialogue\n7,A,x\n7,B,y", [("7", "A: x", "B: y")]),
        ("speaker,text\nA,x\nB,y", [("0", "A: x", "B: y")]),
        ("id,from,body,summary\n7,A,x,s\n8,B,y,t", [("7", "x"), ("8", "y")]),
        ("id,name,text\n7,A,x\n8,B,y", [("7", "x"), ("8", "y")]),
        (
            "Export,Summary\nid,dialogue\n7,\"['A: x', 'B: y']\"\n8,A: x\\nB: y",
            [("7", "A: x", "B: y"), ("8", "A: x", "B: y")],
        ),
        ("dialogue\nZoë: Grüße viel Spaß…".encode("cp1252"), [("0", "Zoë: Grüße viel Spaß…")]),
    ],
    ids=range(9),
)
def test_what_a_tables_rows_are(tmp_path, table, expected):
    assert said(tmp_path, "a.csv", table) == expected


@pytest.mark.parametrize(
    ("chat", "expected"),
    [
        ('Our chat\n1/2/23 à 10:00 - Al "Bo" Ray: x\n1/2/23 à 10:01 - Cy: A b.pdf (file attached)', ['Al "Bo" Ray: x']),
        (
            "Al: x\nthe plan: go\nDr. Maria de la Cruz (she/her): y",
            ["Al: x the plan: go", "Dr. Maria de la Cruz (she/her): y"],
        ),
        (
            "[Al Ray] 10:01:02\nx\n\n[Bo Li] 10:01:09\ny",
            ["Al Ray: x", "Bo Li: y"],
        ),
    ],
    ids=range(3),
)
def test_labels(tmp_path, chat, expected):
    assert said(tmp_path, "a.txt", chat) == [("a", *expected)]


def test_doubts_are_errors_and_later_rows_go_on(tmp_path):
    broken, last = said(tmp_path, "a.csv", "id,dialogue\n1,A: x, y\n2,B: z")
    assert ("line 2: 3 cells" in broken, last) == (True, ("2", "B: z"))
    assert "different summaries" in said(tmp_path, "a.csv", "chat_id,speaker,text,summary\n1,A,x,s\n1,B,y,t")[0]
    assert "--speaker-field" in said(tmp_path, "a.csv", "speaker,text\nA,x", speaker="who")[0]
    assert "or in 'full_text'" in said(tmp_path, "a.json", json.dumps({"source": "Reuters", "full_text": "a " * 20}))[0]
    assert said(tmp_path, "a.json", '{"source": "crm", "data": [{"dialogue": "A: x"}]}') == [("0", "A: x")]
    assert "4111" not in said(tmp_path, "a.csv", "1,Ann: my card number is 4111 1111\n2,Bo: x")[0]


def test_a_teaser_does_not_replace_the_page(tmp_path):
    page = "<main><p>The long story of the bridge.</p><p hidden>x</p></main><article>Cats</article>"
    ((_, first, *more),) = said(tmp_path, "a.html", page)
    assert first == "The long story of the bridge." and "x" not in more
