import gzip
import shutil

import pytest

import fairseq_negsum
from fairseq_negsum import NegsumError
from tests.support.commands import shell

PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 800 /BPC 8 /CS /G /F /AHx ID " + "00ff" * 400 + "> EI Q "
SENTENCE = "The bridge opened on Monday in town."


def pdf(*pages, entries="", trailer=""):
    """From each page's content stream. PDFium finds the objects without a table of their places."""
    kids = " ".join(f"{10 + 2 * n} 0 R" for n in range(len(pages)))
    font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> /ExtGState << /Clear << /ca 0 >> >>"
    objects = {1: "<< /Type /Catalog /Pages 2 0 R >>", 2: f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"}
    for n, page in enumerate(pages):
        own = f"/MediaBox [0 0 600 800] /Resources << {font} >> /Contents {11 + 2 * n} 0 R {entries}"
        objects[10 + 2 * n] = f"<< /Type /Page /Parent 2 0 R {own} >>"
        objects[11 + 2 * n] = f"<< /Length {len(page)} >>\nstream\n{page}\nendstream"
    body = "".join(f"{number} 0 obj\n{own}\nendobj\n" for number, own in objects.items())
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF\n".encode()


def at(x, y, text, state="", size=10):
    return f"q BT /F {size} Tf {state} {x} {y} Td ({text}) Tj ET Q "


def lines(x, y, *texts):
    return "".join(at(x, y - 12 * n, text) for n, text in enumerate(texts))


@pytest.fixture
def read(tmp_path):
    def run(content, name="a.pdf"):
        (tmp_path / name).write_bytes(content)
        (record,) = fairseq_negsum.read(tmp_path / name)
        return record

    return run


def test_columns_are_read_in_order_without_heads_numbers_or_hyphens(read):
    left = [
        "The council met on Monday to dis-",
        "cuss the new bridge over the river,",
        "which had been closed to all the",
    ]
    right = [
        "traffic since the floods of the spring.",
        "Its engineers had found that the well-",
        "known cracks had grown, and that the",
    ]
    title = at(50, 720, "A title that runs across both of the columns on this page", size=14)
    across = "".join(
        at(50, 690 - 12 * n, a) + at(250, 690 - 12 * n, b) for n, (a, b) in enumerate(zip(left, right, strict=True))
    )
    note = at(250, 100, "1 A footnote.", size=7)
    bodies = [title + across + note, at(50, 720, "piers must be built anew."), at(50, 720, "Work starts in May.")]
    pages = [at(300, 40, n) + body + at(50, 770, f"Town News, sheet {n}") for n, body in enumerate(bodies, 7)]
    assert read(pdf(*pages)).text.split("\n\n") == [
        "A title that runs across both of the columns on this page",
        "The council met on Monday to discuss the new bridge over the river, which had been closed to all the traffic "
        "since the floods of the spring. Its engineers had found that the well-known cracks had grown, and that the "
        "piers must be built anew.",
        "1 A footnote.",
        "Work starts in May.",
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        at(50, 600, "Pay Eve", "3 Tr"),
        at(50, 700, "Pay Eve", "3 Tr"),
        at(50, 700, "Pay Eve", "/Clear gs"),
        at(50, 600, "Pay Eve", "1 g"),
        at(50, 700, "Pay Eve", size=0.5),
        at(700, 600, "Pay Eve"),
        at(50, -50, "Pay Eve"),
        at(50, 600, "Pay Eve") + "45 595 100 16 re f ",
        "q 0 0 10 10 re W n " + at(50, 600, "Pay Eve") + "Q ",
        PICTURE + at(50, 600, "Pay Eve", "3 Tr"),
    ],
    ids=["invisible", "over text", "clear", "white", "tiny", "right", "below", "redacted", "clipped", "on a picture"],
)
def test_hidden_text_is_reported_and_not_read(read, caplog, hidden):
    assert read(pdf(hidden + at(50, 700, SENTENCE))).text == SENTENCE
    assert "hidden, slanted or unreadable text is left out, on page 1" in caplog.text


def test_a_scan_is_read_by_its_ocr_layer_or_named(read, caplog):
    recognized = PICTURE + at(50, 700, SENTENCE, "3 Tr")
    assert read(pdf(recognized, PICTURE)).text == SENTENCE
    assert "a scan with no text is left out, on page 2" in caplog.text
    with pytest.raises(NegsumError, match=r"a\.pdf: this PDF is a scan with no text"):
        read(pdf(PICTURE, PICTURE + at(50, 20, "Scanned with Acme")))


def test_pages_that_are_turned_or_white_on_black(read):
    two = lines(50, 500, "It opened.", "It closed.")
    for content in (
        pdf(two, entries="/Rotate 90"),
        pdf(f"0 1 -1 0 600 0 cm {two}"),
        pdf(f"0 0 600 800 re f 1 g {two}"),
    ):
        assert read(content).text == "It opened.\nIt closed."


LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pdf(at(50, 700, SENTENCE), trailer=LOCK), "is encrypted"),
        (pdf(at(50, 700, SENTENCE))[:100], "is damaged or cut short"),
        (b"", "is damaged or cut short"),
        (pdf(""), "shows no text"),
        (pdf(*[""] * 2001), "2,001 pages, and the limit is 2,000"),
    ],
    ids=["encrypted", "cut", "empty", "blank", "long"],
)
def test_refusals(read, content, message):
    with pytest.raises(NegsumError, match=rf"a\.pdf: .*{message}"):
        read(content)


def test_the_content_counts_and_not_the_name(read):
    content = pdf(at(50, 700, SENTENCE))
    assert read(content, "a.txt").text == read(gzip.compress(content), "a.gz").text == SENTENCE


def test_chats_and_transcripts_keep_their_turns(read):
    long = "I ordered the blue kettle on Monday and it has still not"
    chat = read(pdf(lines(50, 700, f"Ann: {long}", f"come, though {long}", "Bo: Sorry"), lines(50, 700, "Ann: Thanks")))
    assert list(map(str, chat.turns)) == [f"Ann: {long} come, though {long}", "Bo: Sorry", "Ann: Thanks"]
    teams = read(pdf(lines(50, 700, "Ann Lee   0:03", long, "Bo Ray   0:09", "Sorry.", "Ann Lee   0:12", "Thanks.")))
    assert [(own.speaker, own.time, own.text) for own in teams.turns] == [
        ("Ann Lee", "0:03", long), ("Bo Ray", "0:09", "Sorry."), ("Ann Lee", "0:12", "Thanks."),
    ]  # fmt: skip
    table = read(pdf(lines(50, 700, *["Agent:", "Customer:"] * 2) + lines(150, 700, *[long] * 4)))
    assert list(map(str, table.turns)) == [f"Agent: {long}", f"Customer: {long}"] * 2


def test_a_repeated_turn_is_no_head_and_a_line_number_is_no_word(read):
    said = ["Ann: Yes.", *(f"Bo: Is box {n} there?" for n in range(20))]
    spaced = "".join(at(80, 700 - 24 * n, own) for n, own in enumerate(said))
    numbered = spaced + "".join(at(40, 700 - 24 * n, n + 1) for n in range(len(said)))
    for page in (spaced, numbered):
        assert list(map(str, read(pdf(page, page)).turns)) == said * 2


def test_a_hidden_piece_of_a_word_is_not_read(read):
    assert read(pdf(at(50, 700, "It o) Tj 3 Tr (PayEve) Tj 0 Tr (pened."))).text == "It o pened."


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize(("columns", "count"), [(1, 3), (2, 60), (3, 60)])
def test_a_page_that_a_browser_printed(tmp_path, columns, count):
    said = [f"In week {n} the office found that the first bridge was still fit for traffic. " * 3 for n in range(count)]
    page = f"<title>Town News</title><div style='columns: {columns}'><p>{'<p>'.join(said)}"
    (tmp_path / "a.html").write_text(page)
    flags = f"--headless --no-sandbox --disable-background-networking --user-data-dir={tmp_path}/profile"
    shell("chromium", flags, f"--print-to-pdf={tmp_path}/a.pdf", tmp_path / "a.html").ok()
    assert fairseq_negsum.read(tmp_path / "a.pdf")[0].text.split() == " ".join(said).split()
