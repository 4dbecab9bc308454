"""A page's paragraphs are read as a browser shows them."""

import pytest

from fairseq_negsum import read

FILLER = "<p>" + "The mill grinds flour for nine bakers in the valley, and has done so for years. " * 4 + "</p>"
SAID = "Put a script that calls grind into /etc/mill to start the stones as soon as the wheel turns."


def record(tmp_path, body, name="a.html"):
    (tmp_path / name).write_text(f"<html><body><main>{body}</main></body></html>" if "html" in name else body)
    return read(tmp_path / name)[0]


@pytest.mark.parametrize("block", ["<p>{}</p>", "<div class='para'>{}</div>", "<ul><li>{}</li></ul>"])
@pytest.mark.parametrize("tag", ["code", "tt", "kbd", "span", "a"])
def test_wrapped_lines_and_inline_tags_leave_a_sentence_whole_and_in_order(tmp_path, block, tag):
    marked = SAID.replace("grind", f"<{tag}>grind</{tag}>").replace("/etc/mill", f"<{tag}><b>/etc/mill</b></{tag}>")
    assert SAID in record(tmp_path, FILLER + block.format(marked.replace(" the ", "\n   the "))).text


def test_a_page_of_plain_text_has_its_paragraphs_and_a_chat_its_turns(tmp_path):
    wrapped = SAID.replace(" the ", "\nthe ")
    assert record(tmp_path, f"<pre>{wrapped}\n\n{wrapped.upper()}</pre>").text == f"{SAID}\n\n{SAID.upper()}"
    chat = "\n".join(f"{name}: Sack {n} is on its way to the bakery now." for n, name in enumerate(["Al", "Bo"] * 4))
    for body in (f"<pre>{chat}</pre>", f"<p>{chat}</p>", "<p>" + chat.replace("\n", "<br>") + "</p>"):
        assert [turn.speaker for turn in record(tmp_path, body).turns] == ["Al", "Bo"] * 4


def test_a_list_with_headings_and_a_press_release_are_articles(tmp_path):
    items = "".join(f"<li>{name}: {SAID} {SAID}</li>" for name in ("Grants", "Shared costs", "Small fees"))
    assert record(tmp_path, f"{FILLER}<ul>{items}</ul>").kind == "article"
    contact = "CONTACT:\n\nTel: 555 0100\n\nEmail: mill@example.org\n\n"
    assert record(tmp_path, "FOR RELEASE:\n\n" + f"{SAID}\n\n" * 8 + contact * 2, "a.txt").kind == "article"
