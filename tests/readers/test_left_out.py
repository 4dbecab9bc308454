"""Only what everyone present saw is read, and a warning counts the rest."""

import json
from email.message import EmailMessage

import docx
import openpyxl
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, seed
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.left_out import LeftOut
from fairseq_negsum.readers.markup import html_lines, shown_html
from fairseq_negsum.readers.records import read_records, text_record
from tests.support.commands import CASES


@pytest.fixture
def read(tmp_path, caplog):
    """Each record's text on one line, and then what the warning counts."""

    def read(name, content=None, **fields):
        if content is not None:
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        caplog.clear()
        texts = [" ".join(own.text.split()) for own in read_records(str(tmp_path / name), Fields(**fields))]
        return *texts, "".join(message.partition(": left out ")[2] for message in caplog.messages)

    return read


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("zoom_private.txt", "Ann: The budget is approved. Carl: Great news.", "1 private message"),
        (
            "docx_hidden.docx",
            "offer. The price is 10^6 euros. We will sign on Monday.",
            "9 hidden words, 1 struck word",
        ),
        ("page_del_sup.html", "10^6 square metres and the work will cost 9 million pounds", "2 struck words"),
        ("xlsx_hidden_sheet.xlsx", "Ann: Current Bo: Yes", "1 hidden sheet"),
        ("mail_attached.eml", "Bo: Ann, see the mail that Carl sent me.", "1 attachment"),
    ],
)
def test_cases(read, name, text, count):
    found, counted = read(CASES / name)
    assert text in found and "resign" not in found and counted == count


ZOOM = "10:00:01 From {} to Everyone:\n\t{}\n"


@pytest.mark.parametrize(
    ("public", "private"),
    [
        (ZOOM, "10:00:20 From Bo to Ann (direct message):"),
        (ZOOM, "10:00:20 From Bo to Hosts and panelists:"),
        (ZOOM, "10:00:20 From Bo to Tim Allen:"),
        (ZOOM, "10:00:20 From Bo: HR to Ann(Direct Message):"),
        (ZOOM, f"10:00:20 From {'Bo ' * 90}to Ann(Direct Message):"),
        ("2024-03-04 " + ZOOM, "2024-03-04 10:00:20 From Bo To Ann(privately):"),
        ("10:00:01\t From {} : {}\n", "10:00:20\t From Bo  to  Ann(Privately) : x"),
        ("00:00:01\t{}:\t{}\n", "00:00:20\tBo (Privately):\tx"),
        ("10:00:01 Von {} an Alle:\n\t{}\n", "10:00:20 Von Bo an Ann(Direktnachricht):"),
        ("10:00:01 De {} à Tout le monde : {}\n", "10:00:20 De Bo à Ann (Message direct) : x"),
        ("10:00:01 从 {} 发送至 所有人:\n\t{}\n", "10:00:20 从 Bo 发送至 Ann(私聊):"),
        ("March 3, 2021  10:01 AM  from {} to everyone:  {}\n", "March 3, 2021  10:01 AM  from Bo (privately):  x"),
        ("from {} to everyone:    4:03 PM\n{}\n", "from Bo to Ann (privately):    4:04 PM"),
        ("{} (to Everyone): 10:01 AM: {}\n", "Bo (to Organizer(s) Only): 10:02 AM: x"),
        ("{}: {}\n", "Bo to Ann (privately): x"),
    ],
)
def test_private_messages(read, public, private):
    log = f"{public.format('Ann', 'Approved.')}{private}\n\tNote: secret\n\nmore\n{public.format('Carl', 'Good.')}"
    assert read("a.txt", log) == ("Ann: Approved. Carl: Good.", "1 private message")
    assert "secret" in read("a.txt", kind="article")[0]


def test_zoom_in_an_unknown_language_or_under_prose(read):
    public = "10:00:01 Lähettäjä Ann vastaanottaja Kaikki:\n\tYes\n"
    text, count = read("a.txt", f"{public}10:00:20 Lähettäjä Bo vastaanottaja Ann(Yksityisviesti):\n\tsecret\n{public}")
    assert (text.count("Yes"), "secret" in text, count) == (2, False, "1 private message")
    text, count = read("a.txt", "Here is the chat.\n" + (CASES / "zoom_private.txt").read_text())
    assert ("Great news" in text, "fired" in text, count) == (True, False, "1 private message")


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("10:00:01 From Li An Wu : Yes\n10:00:02 From Bo : No", "Li An Wu: Yes Bo: No"),
        ("10:00:01 From Ann to Hosts and panelists:\n\tYes", "Ann: Yes"),
        ("10:00:01 De Vries: Yes\n10:00:02 Bo: No", "10:00:01 De Vries: Yes 10:00:02 Bo: No"),
        (
            "It opened.\nFunds (private): two million.\nIt is long.",
            "It opened. Funds (private): two million. It is long.",
        ),
        ("1/2/24, 10:00 - Al: See\nRepo (private): x", "Al: See Repo (private): x"),
        (
            "1/2/24, 10:00 - Al: ~5 to ~9 in ~/a or ~/b, (~1 or (~2) `~x~`",
            "Al: ~5 to ~9 in ~/a or ~/b, (~1 or (~2) `~x~`",
        ),
    ],
)
def test_what_only_looks_private_or_struck(read, log, expected):
    assert read("a.txt", log) == (expected, "")


@seed(0)
@given(st.lists(st.tuples(st.sampled_from(["Everyone", "Al(Direct Message)", "Bo (Privately)"]), st.text("ab:\n ()"))))
def test_private_messages_change_nothing(messages):
    def log(messages):
        lines = (f"10:00:02 From Cy to {to}:\n\t{text}\n" for to, text in messages)
        return text_record(ZOOM.format("Al", "Hi") + "".join(lines), 0).text

    assert log(messages) == log(own for own in messages if own[0] == "Everyone")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<del>x</del><s>x</s><strike><b>x</b></strike><template><p>x</p></template><!-- x --><i hidden>x</i>", ""),
        ("<i style='DISPLAY : none !important; display: block'>x</i><i style='text-decoration:line-through'>x</i>", ""),
        ("<i style='max-height:0;overflow:hidden'>x</i><i style='opacity:0'>x</i><i style='left:-9999px'>x</i>", ""),
        ("<i style='opacity:0;transform:none'>b</i><i style='opacity:0.9' aria-hidden=true>c</i>", "bc"),
        ("<i style='font-size:0px'>x<b style='font-size:9px'>b</b>x</i>", "b"),
        ("<i style='visibility:hidden'>x<b style='visibility:visible'>b</b></i>", "b"),
        ("<style>/* } */ .p, I#q {display:none}</style><i class='o p'>x</i><i id=q>x</i><b id=q>b</b>", "b"),
        ("<style>.p.q{display:inline} .p{display:none}</style><i class='p q'>b</i><i class=p>x</i>", "b"),
        ("<style>u i, u>b{display:none}</style><u><b>x</b><q><i>x</i><b>b</b></q></u><i>c</i>", "bc"),
        ("<style>@media print{i{display:none}} @media screen{b{display:none}}</style><i>b</i><b>x</b>", "b"),
        ("<style>body, i:hover{display:none}</style><i>b</i>", "b"),
        ("10<sup><b>-6</b></sup> 1<sup>st</sup> m<sup>2</sup>.<sup>1</sup>", "10^-6 1st m^2.1"),
    ],
)
def test_html(html, expected):
    assert html_lines(shown_html(f"<div>a {html}</div></body> z", "a", LeftOut())).split() == f"a {expected} z".split()


def test_markdown(read):
    markdown = "We ~~do not~~ sign <!-- x --> at <del>9</del> 10<sup>3</sup> %% x %% `~~a~~`.\n\n[//]: # (x)"
    assert read("a.md", markdown) == ("We sign at 10^3 ~~a~~.", "2 comments, 3 struck words")
    log = "Al  0:01\n~~No~~ Yes <!-- x -->\n\nBo  0:02\nFine\n\nAl  0:03\nGood"
    assert read("a.md", log) == ("Al: Yes Bo: Fine Al: Good", "1 comment, 1 struck word")


def test_word(read, tmp_path):
    document = docx.Document()
    for name, kind in (("Note", WD_STYLE_TYPE.PARAGRAPH), ("Aside", WD_STYLE_TYPE.CHARACTER)):
        (base := document.styles.add_style(name, kind)).font.hidden = True
        document.styles.add_style(f"{name}2", kind).base_style = base
    document.add_paragraph("x ", "Note2").add_run("We").font.hidden = False
    paragraph = document.add_paragraph("sign")
    paragraph.add_run(" x", "Aside2")
    paragraph.add_run(" x").font.double_strike = True
    for tag, text in (("del", "delText"), ("moveFrom", "t"), ("ins", "t"), ("moveTo", "t")):
        run = f'<w:r><w:{text} xml:space="preserve"> {tag}</w:{text}></w:r>'
        paragraph._p.append(parse_xml(f"<w:{tag} {nsdecls('w')}>{run}</w:{tag}>"))
    paragraph._p.append(parse_xml(f'<w:r {nsdecls("w")}><w:commentReference w:id="0"/></w:r>'))
    document.save(tmp_path / "a.docx")
    assert read("a.docx") == ("We sign ins moveTo", "1 comment, 2 hidden words, 2 struck words")


def mail(text, **headers):
    message = EmailMessage()
    for name, value in ({"From": "Bo <bo@example.org>", "Subject": "Plan"} | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(text)
    return message


def test_mail(read):
    message = mail("Preview. We do not sign.")
    message.add_alternative("<p style='display:none'>Preview.</p>We <s>do not</s> sign.", "html")
    message.add_attachment(mail("I resign."), disposition="inline")
    assert read("a.eml", str(message)) == ("Bo: We sign.", "1 attachment, 1 hidden word, 2 struck words")
    mails = mail("Yes."), mail("No.", X_Gmail_Labels="Opened,Drafts"), mail("No.", X_Mozilla_Status="0009")
    box = "".join(f"From bo Mon Mar 4 09:00:00 2024\n{own}\n" for own in mails)
    assert read("a.mbox", box) == ("Bo: Yes.", "1 draft, 1 deleted message")
    assert read("a.eml", str(mails[1])) == ("Bo: No.", "")


def test_slack(read, tmp_path):
    (export := tmp_path / "all" / "export").mkdir(parents=True)
    lists = {"users": [{"id": "U1", "name": "Al"}], "channels": [{"name": "open"}], "dms": [{"id": "D1"}]}
    for name, listed in lists.items():
        (export / f"{name}.json").write_text(json.dumps(listed))
    for channel in ("open", "board", "D1"):
        said = {"type": "message", "ts": "1", "user": "U1", "text": f"~not~ {channel}"}
        (export / channel).mkdir()
        (export / channel / "2024-03-04.json").write_text(json.dumps([said, said | {"subtype": "tombstone"}]))
    assert read("all") == read(export) == ("Al: open", "2 private conversations, 1 struck word, 1 deleted message")
    assert read(export / "D1")[0] == "U1: D1"
    (export / "channels.json").write_text("[]")
    assert read(export)[:-1] == ("Al: D1", "Al: board", "Al: open")


def test_struck_and_deleted_messages(read):
    teams = {"from": {"user": {"displayName": "Al"}}, "body": {"contentType": "html", "content": "<s>No</s> Yes"}}
    deleted = teams | {"deletedDateTime": "2024-03-04T09:00:00Z"}
    assert read("a.json", {"value": [teams, deleted]}) == ("Al: Yes", "1 deleted message, 1 struck word")
    telegram = {"from": "Al", "from_id": "1", "text": [{"type": "strikethrough", "text": "No"}, " Yes"]}
    discord = {"author": {"name": "Al", "discriminator": "0"}, "content": "~~No~~ Yes"}
    for content in ({"messages": [telegram]}, {"messages": [discord]}, "1/2/24, 10:00 - Al: ~No~ Yes"):
        assert read("a", content) == ("Al: Yes", "1 struck word")
    assert read("a.csv", "speaker,text,deleted\nAl,Yes,False\nAl,No,True") == ("Al: Yes", "1 deleted message")


def test_a_models_log(read):
    parts = [{"type": "reasoning", "text": "x"}, {"type": "text", "text": "<think>x\nx</think>Sun."}]
    log = [
        ("system", "x"),
        ("user", "<think> is a tag"),
        ("tool", "x"),
        ("assistant", parts),
        ("assistant", "x</think>"),
    ]
    assert read("a.json", {"messages": [{"role": role, "content": content} for role, content in log]}) == (
        "user: <think> is a tag assistant: Sun.",
        "2 tool or reasoning messages, 1 system prompt, 3 hidden words",
    )
    assert read("a.csv", "speaker,text\nuser,A taxi\nsystem,Booked") == ("user: A taxi system: Booked", "")


def test_captions(read):
    vtt = "WEBVTT\n\n00:01.000 --> 00:02.000\nYes\n \nNOTE x\nx\n\n00:03.000 --> 00:04.000\nwe do\n"
    assert read("a.vtt", vtt) == ("Yes we do", "1 comment")
    cue = "0,0:00:01.00,0:00:02.00,Default,,0,0,0,,"
    ass = f"[Script Info]\n[Events]\nDialogue: {cue}Yes{{x}}\nComment: {cue}x\n"
    assert read("a.ass", ass) == ("Yes", "2 comments")


def sheet_of(*rows):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def test_rows_and_cells(read, tmp_path):
    mended = CellRichText("We ", TextBlock(InlineFont(strike=True), "never "), "do")
    sheet = sheet_of(
        ["chat_id", "speaker", "text"], ["A", "Al", mended], ["B", "Al", "x"], [None, "Bo", "Yes"], ["B", "Bo", "x"]
    )
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["A"].hidden = True
    sheet["C5"].font = sheet["A2"].font = sheet["XFD1"].font = sheet["Z1048576"].font = Font(strike=True)
    sheet.parent.create_sheet("old").sheet_state = "veryHidden"
    sheet.parent.save(tmp_path / "a.xlsx")
    assert read("a.xlsx") == ("Al: We do", "Bo: Yes", "1 hidden sheet, 1 struck word, 1 hidden row, 1 struck row")
    origin = next(read_records(str(tmp_path / "a.xlsx"))).origins[0]
    assert (origin.number, list(origin.cells)) == (2, ["chat_id", "speaker", "text"])


def test_hidden_columns(read, tmp_path):
    sheet = sheet_of(["id", "dialogue", "text"], [1, "Al: Old", "Al: New"])
    sheet.column_dimensions.group("A", "B", hidden=True)
    sheet.parent.save(tmp_path / "a.xlsx")
    assert (read("a.xlsx"), read("a.xlsx", text="dialogue")) == (("Al: New", "1 hidden column"), ("Al: Old", ""))
    sheet.column_dimensions["C"].hidden = True
    sheet.parent.save(tmp_path / "a.xlsx")
    with pytest.raises(NegsumError, match="row 2: the column 'dialogue' is hidden"):
        read("a.xlsx")
