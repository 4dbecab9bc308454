"""Apps' exports as people have them, and `negsum read`."""

import json
import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.readers.records import read_records, text_record
from tests.support.commands import CASES, shell

EXPECTED = json.loads((CASES / "expected.json").read_bytes())
VAN, LADDER = "The van is booked.", "Good: I will bring the ladder."
SAID = [f"Nora Lind: {VAN}", f"Omar Reyes: {LADDER}"]


def read(negsum, path, flags=""):
    return list(map(json.loads, negsum("read --json", path, flags).ok().output.splitlines()))


def said(path):
    return [(record.id, *map(str, record.turns)) for record in read_records(str(path))]


@pytest.mark.parametrize("name", EXPECTED)
def test_cases(negsum, name):
    expected = EXPECTED[name]
    if "scores" in expected:
        result = negsum("score --json --hypotheses", CASES / name, "--references", CASES / expected["references"])
        assert {key: json.loads(result.ok().output)[key]["f"] for key in expected["scores"]} == expected["scores"]
        return
    (found,) = read(negsum, CASES / name)
    turns = [[turn["speaker"], turn["text"]] for turn in found.get("turns", [])]
    assert turns == expected.get("turns", turns) and found["kind"] == expected.get("kind", found["kind"])
    assert found["text"].split() == expected.get("text", found["text"]).split()
    assert "speakers" not in expected or not any(speaker for speaker, _ in turns)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("stamp_nextline.txt", [("stamp_nextline", "Anna: hello there", "Boris: hi anna")]),
        ("stamp_br.txt", [("stamp_br", "anna: hello there", "boris: hi anna")]),
        ("twospace.txt", [("twospace", "Anna: when?", "Boris: the train leaves at platform two 10:30", "Anna: ok")]),
        ("turnid.csv", [("A", "Ann: printer broken", "Bob: reboot it"), ("B", "Cy: lost badge", "Di: see desk")]),
        ("reply.csv", [("0", "Ann: hello", "Bob: hi", "Cy: yo", "Ann: bye")]),
        ("document.csv", [("1", "The bridge opened on Monday in town.")]),
        ("np.csv", [("1", "Ann: hi", "Bob: yo", "Ann: bye")]),
        ("dict_of_lists.json", [("a", "A: hi", "B: yo"), ("b", "C: x", "D: y")]),
        ("latin2.html", [("latin2", "Łódź opened the bridge on Monday.")]),
    ],
)
def test_small_cases(name, expected):
    assert said(CASES / name) == expected


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("wa_nbsp.txt", {"wa_nbsp": 3}),
        ("line_export.txt", {"line_export": 4}),
        ("messages.csv", {"T-1001": 8, "T-1002": 7}),
        ("slack.zip", {"incidents/2023-11-14": 7}),
        ("thread.eml", {"thread": 3}),
        ("thread.mbox", {"thread": 3}),
        ("segments_list.json", {"0": 2}),
    ],
)
def test_conversations_and_their_times(name, shape):
    records = list(read_records(str(CASES / name)))
    assert {record.id: len(record.turns) for record in records} == shape
    assert all(turn.time for record in records for turn in record.turns)
    assert not any(word in records[0].text for word in ("<@", "joined", "wrote:", "Purchasing", "Saved on", "Best,"))


def test_articles_among_the_cases(negsum):
    (log,), (pdf,) = (read(negsum, CASES / name) for name in ("log_article.txt", "pdf_text.txt"))
    assert (log["kind"], log["text"]) == ("article", (CASES / "log_article.txt").read_text())
    text = " ".join(pdf["text"].split())
    assert all(part in text for part in ("to rebuild the", "is expected to finish", "the project, and the rest"))
    assert [record.id for record in read_records(str(CASES / "tickets.csv"))][:2] == ["T-1001", "T-1002"]
    assert not next(read_records(str(CASES / "nan.jsonl"))).summary


@pytest.mark.parametrize(
    ("name", "cause"), [("quote1.tsv", "quotation mark"), ("quote2.tsv", "quotation mark"), ("formula.xlsx", "cell C2")]
)
def test_what_cannot_be_read_is_named(negsum, name, cause):
    assert cause in negsum("read", CASES / name).messages


LOGS = {
    "korean": "2023. 5. 14. 오후 4:11 - Nora Lind: {}\n2023. 5. 14. 오후 4:12 - Omar Reyes: {}",
    "german": "14.05.23, 16:11 - Nora Lind: {}\n14.05.23, 16:11 - Al: <Medien ausgeschlossen>\n14.05.23, 16:12 - Omar Reyes: {}",
    "spanish": "14/5/23, 4:11 p. m. - Nora Lind: {}\n14/5/23, 4:12 p. m. - Omar Reyes: {}",
    "zoom": "2024-05-14 10:01:15 From Nora Lind to Everyone:\n\t{}\n2024-05-14 10:02:15 From Omar Reyes to Everyone:\n\t{}",
    "telegram": "Nora Lind, [14.05.2024 10:01]\n{}\n\nOmar Reyes, [14.05.2024 10:02]\n{}",
    "slack": "Nora Lind  [10:01 AM]\n{}\nOmar Reyes  [10:02 AM]\n{} (edited)",
    "discord": "Nora Lind — Today at 10:01 AM\n{}\nOmar Reyes — 14/05/2024 10:02\n{}",
    "rev": "Nora Lind (00:01):\n{}\n\nOmar Reyes (00:09):\n{}",
    "meet": "00:00:10.000,00:00:13.000\nNora Lind: {}\n\n00:00:14.000,00:00:15.000\nOmar Reyes: {}",
    "styled": "1\n00:00:01,000 --> 00:00:02,000\n{{\\an8}}<font color=red>Nora Lind: {}</font>\n\n2\n00:00:03,000 --> 00:00:04,000\n<b>Omar Reyes:</b> {}",
    "substation": "[Script Info]\n[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,Default,Nora Lind,0,0,0,,{{\\i1}}{}\nDialogue: 0,0:00:03.00,0:00:04.00,Default,Omar Reyes,0,0,0,,{}",
}  # fmt: skip


@pytest.mark.parametrize("name", LOGS)
def test_other_layouts(name):
    record = text_record(LOGS[name].format(VAN, LADDER), 0)
    assert list(map(str, record.turns)) == SAID and all(turn.time for turn in record.turns)


def pairs(make):
    return [make(number, *line.split(": ", 1)) for number, line in enumerate(SAID)]


EXPORTS = {
    "telegram": {"chats": {"list": [{"messages": [{"type": "service", "actor_id": 1, "text": "x"}, *pairs(lambda n, who, text: {"from": who, "from_id": n, "text": text})]}]}},
    "discord": {"messages": pairs(lambda n, who, text: {"author": {"name": "x", "discriminator": "0", "nickname": who}, "content": text})},
    "teams": {"value": pairs(lambda n, who, text: {"from": {"user": {"displayName": who}}, "createdDateTime": f"2024-05-14T10:0{n}:00Z", "body": {"contentType": "html", "content": f"<p>{text}</p>"}})[::-1]},
    "deepgram": {"results": {"utterances": pairs(lambda n, who, text: {"speaker": who, "transcript": text})}},
    "aws": {"results": {"audio_segments": pairs(lambda n, who, text: {"speaker_label": who, "transcript": text})}},
    "pandas": {"id": {"0": "a"}, "dialogue": {"0": "\n".join(SAID)}},
}  # fmt: skip


@pytest.mark.parametrize("name", EXPORTS)
def test_other_json_exports(tmp_path, name):
    (tmp_path / "a.json").write_text(json.dumps(EXPORTS[name]))
    assert [own[1:] for own in said(tmp_path / "a.json")] == [tuple(SAID)]


def test_metas_bytes_and_telegrams_page(tmp_path):
    message = {"sender_name": "Zoë".encode().decode("latin-1"), "timestamp_ms": 1715680000000}
    (tmp_path / "a.json").write_text(json.dumps({"messages": [message | {"content": "🙂".encode().decode("latin-1")}]}))
    assert said(tmp_path / "a.json") == [("0", "Zoë: 🙂")]
    posts = [("<div class='from_name'>Al </div>", "a<br>b"), ("", "c"), ("<div class='from_name'>Bo</div>", "d")]
    page = "".join(
        f"<div class='message'><div class='body'>{who}<div class='text'>{text}</div></div></div>" for who, text in posts
    )
    (tmp_path / "a.html").write_text(f"<div class='history'>{page}</div>")
    assert said(tmp_path / "a.html") == [("a", "Al: a b", "Al: c", "Bo: d")]


def test_an_unpacked_slack_export_and_a_mailbox_of_two_threads(tmp_path):
    with zipfile.ZipFile(CASES / "slack.zip") as archive:
        archive.extractall(tmp_path / "slack")
    shutil.copy(tmp_path / "slack/incidents/2023-11-14.json", tmp_path / "slack/incidents/2023-11-15.json")
    first, second = said(tmp_path / "slack")
    assert first == said(CASES / "slack.zip")[0] and second[0] == "incidents/2023-11-15"
    outlook = f"{LADDER}\n\nKind regards\nOmar\n\n-----Original Message-----\nFrom: Nora Lind <n@example.org>\nSent: Monday\nSubject: Van\n\n{VAN}\n"
    other = f"From o Mon Mar  4 10:00:00 2024\nFrom: Omar Reyes <o@example.org>\nDate: 5 Mar 2024 10:00 +0000\nSubject: RE: Van\n\n{outlook}"
    (tmp_path / "a.mbox").write_bytes((CASES / "thread.mbox").read_bytes() + other.encode())
    assert said(tmp_path / "a.mbox")[1] == ("a-2", *SAID)


def test_a_ticket_a_row_with_its_author(tmp_path):
    (tmp_path / "a.csv").write_text('Ticket ID,User,Body\n7,al,"Customer: x\nAgent: y"\n8,bo,"Customer: z\nAgent: w"\n')
    assert said(tmp_path / "a.csv") == [("7", "Customer: x", "Agent: y"), ("8", "Customer: z", "Agent: w")]
    (tmp_path / "b.csv").write_text("Ticket ID,Subject,Description\n7,Van,It is late.\n")
    assert said(tmp_path / "b.csv") == [("7", "It is late.")]


def test_a_command_says_what_it_found_and_which_flag_decides_a_doubt(negsum, tmp_path):
    assert negsum("lead", CASES / "messages.csv").ok().messages.endswith(": a table, 2 conversations, 2 speakers\n")
    body = "The bridge stays closed until the engineers have seen it. " * 8
    (live := tmp_path / "live.txt").write_text(f"12/03/2024 10:15 - Police: {body}\n\n12/03/2024 10:45 - Mayor: {body}")
    assert "could be an article. If it is, give --kind article" in negsum("read", live).ok().messages
    assert [own["text"] for own in read(negsum, live, "--kind article")] == [live.read_text()]


def test_reading_loads_no_model():
    code = f"from fairseq_negsum.cli import main; import sys; main(['read', {str(CASES / 'irc.txt')!r}]); "
    code += "print({'torch', 'spacy', 'ctranslate2'} & set(sys.modules))"
    assert shell("python -c", json.dumps(code)).ok().output.endswith("set()\n")


LINES = [
    "Photograph: Pia Holm",
    "Update: more soon",
    "Harbour news: a gate",
    "Lunch  12:00",
    "[1] A note",
    "10:15",
    "(a) one",
]


@given(st.lists(st.sampled_from(LINES), min_size=3, max_size=3), st.sampled_from(["\n", "\n\n"]))
def test_an_article_with_odd_lines_stays_an_article_and_whole(odd, separator):
    paragraph = "The harbour board voted on Tuesday to replace the east gate, which has jammed eleven times. " * 3
    text = separator.join(part for line in odd for part in (paragraph, line, paragraph))
    record = text_record(text, 0)
    assert (record.kind, record.text) == ("article", text)


@pytest.mark.parametrize(
    "text",
    [
        "Ann: When are you free?\nBob: These:\nMonday (10:30)\nMonday (14:00)\nAnn: Take the first.\nBob: Done",
        "Annual report\nWe had a good year.\nRevenue  12.50\nCosts  10.25\nRevenue  13.50\nThe board is pleased.",
        "The disk filled on Monday.\n2024-03-04 09:15 - Alert: disk full\n2024-03-04 09:20 - Alert: down\nWe mended it.",
        "[10:15] Polls open\nQueues form early.\n[11:00] First results\nThey are close.",
        "[Interview] The mayor spoke on Monday.",
        "Annual report" + "\n" * 300 + "The council met.",
    ],
    ids=range(6),
)
def test_what_only_looks_like_a_log_stays_whole(text):
    assert text_record(text, 0).text == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("00:00:00\nAl: Hi and\n00:05:00\nbye.\nbo ray: ok\nAl: fine", ["Al: Hi and bye.", "bo ray: ok", "Al: fine"]),
        (
            "ann  0:01\nHi.\n\nBo Ray  0:05\nI think Cy has left the meeting",
            ["ann: Hi.", "Bo Ray: I think Cy has left the meeting"],
        ),
        ("Al Lee\n  10:15 AM\nx\nBo Li\n  10:16 AM\ny", ["Al Lee: x", "Bo Li: y"]),
        ("[Yesterday 10:17 AM] Al\nx\n[3/12 10:17 AM] Bo\ny", ["Al: x", "Bo: y"]),
        ("1/2/23, 10:00 - Tom <3: <div class=x>", ["Tom <3: <div class=x>"]),
        ("[10:01] <al> x\n[10:02] * bo will mend it", ["al: x", "bo: will mend it"]),
        (
            "1\n00:00:01,000 --> 00:00:02,000\nTHE YEAR WAS\n1984\n\n2\n00:00:03,000 --> 00:00:04,000\nOR SO\n7",
            ["THE YEAR WAS 1984", "OR SO 7"],
        ),
        ('WEBVTT\n\n1 "Al Lee" (12)\n00:00:01.000 --> 00:00:02.000\nx', ["Al Lee: x"]),
        ("[0.00s -> 2.00s] One.\n[62.00s -> 64.00s] Two.", ["One.", "Two."]),
        ("The ﬁrm sold\n2019\n450\nto part-\ntime staﬀ", ["The firm sold", "2019", "450", "to part-time staff"]),
    ],
    ids=range(10),
)
def test_no_speech_is_lost(text, expected):
    assert list(map(str, text_record(text, 0).turns)) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Hi,\nThanks,\nPlease order\n- 40 chairs", ["Al Lee: Hi, Thanks, Please order - 40 chairs"]),
        ("Come.\nBest\nAl\nAcme Ltd\nPS it is on Friday", ["Al Lee: Come. PS it is on Friday"]),
        (
            "FYI\n\nBegin forwarded message:\n\n> From: Bo <b@example.org>\n> Subject: x\n> Date: Monday\n>\n> It is late.",
            ["Bo: It is late.", "Al Lee: FYI"],
        ),
        ("", ["Al Lee: Lunch at noon"]),
    ],
    ids=range(4),
)
def test_a_mail_keeps_its_body(tmp_path, body, expected):
    head = "From: Al Lee <a@example.org>\nSubject: Lunch at noon\nContent-Type: text/plain; charset=unknown-8bit\n\n"
    (tmp_path / "a.eml").write_text(head + body)
    assert said(tmp_path / "a.eml") == [("a", *expected)]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "Ticket ID,Description,Comment\n7,It is late.,", [("7", "It is late.")]),
        ("a.csv", "id,start,end,text\n1,2024-01-01,2024-02-01,x\n2,2024-01-01,2024-03-01,y", [("1", "x"), ("2", "y")]),
        ("a.csv", "Case Number,Name,Content\n7,Al,x\n,Bo,y", [("7", "x"), ("1", "y")]),
        ("a.json", '{"id": "a", "text": "It is late.", "chunks": [{"start": 0, "end": 2}]}', [("a", "It is late.")]),
        ("a.tsv", 'start\tend\ttext\n0\t900\t"Go," he said.', [("0", '"Go," he said.')]),
        (
            "a.html",
            '<html class="preferences"><body class="user-preferences"><p>It is late.</p>',
            [("a", "It is late.")],
        ),
    ],
    ids=range(6),
)
def test_the_right_field_is_read(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content)
    assert said(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("old", "new"), [(b"\n", b"\r"), (b" wrote", "\xa0wrote".encode()), (b"On ", "On\xa0".encode())]
)
def test_mail_with_other_line_ends_or_blanks(old, new, tmp_path):
    (path := tmp_path / "mail.eml").write_bytes((CASES / "email_thread.txt").read_bytes().replace(old, new))
    ((changed,), (clean,)) = (read_records(str(file)) for file in (path, CASES / "email_thread.txt"))
    assert changed.turns == clean.turns and len(clean.turns) == 2


def test_a_column_that_stands_twice_matters_only_where_it_is_read(negsum, tmp_path):
    (path := tmp_path / "jira.csv").write_text("Issue key,Description,Labels,Labels\nAB-1,No login.,web,urgent\n")
    assert "names 'labels' twice" in negsum("read --text-field Labels", path).messages
    (found,) = read(negsum, path)
    assert (found["id"], found["text"]) == ("AB-1", "No login.")
    (record,) = read_records(str(path))
    assert list(record.origins[0].cells.values()) == ["AB-1", "No login.", "web", "urgent"]
