"""An extract introduces what it mentions, and takes only a page's running text."""

import random
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum import Summarizer, read
from fairseq_negsum.discourse.pipeline import Annotators, Article
from fairseq_negsum.extractor import minilm
from fairseq_negsum.extractor.graph import build_graph, entity_spans
from fairseq_negsum.readers.records import text_record
from tests.support.extracts import extract, units

LEAD = "The town met on Monday night."


def with_entity(text, *mentions):
    spans = [own.span() for own in re.finditer("|".join(rf"\b{own}\b" for own in mentions), text)]
    return replace(units(text), entities=[spans])


@pytest.mark.parametrize(
    ("first", "later", "mentions"),
    [
        ("Stuart Hall owns a mill.", "Bakers blame Mr Hall for prices.", ["Stuart Hall", "Mr Hall"]),
        ("Members passed a smoking ban.", "Pubs will fight the ban in court.", ["a smoking ban", "the ban"]),
        ("Ada Lund owns a mill.", "Bakers say that she raised prices.", ["Ada Lund", "she"]),
    ],
)
def test_a_short_mention_comes_only_after_its_entity_was_named(first, later, mentions):
    own = with_entity(f"{LEAD} {first} Rain fell all day long. {later}", *mentions)
    assert later not in extract(own, [0.5, 0.01, 0.3, 0.9], 10)
    assert extract(own, [0.01, 0.5, 0.01, 0.9], 13) == f"{first} {later}"


@pytest.mark.parametrize("marks", ['""', "“”", "''", "‘’"])
def test_a_quotation_comes_only_with_its_speaker(marks):
    opens, closes = marks
    whole = f"{opens}The mill is safe,{closes} said its owner."
    own = units(f"{LEAD} {whole} {opens}I will stay. We won't sell. Nobody can make me.{closes} Rain fell.")
    assert extract(own, [0.5] * len(own.spans)) == f"{LEAD} {whole} Rain fell."


def test_a_sentence_from_within_a_paragraph_comes_only_after_its_start():
    start, within = "Tax is due in May.", "The penalty is 95 dollars."
    own = units(f"{LEAD}\n\n{start} {within}\n\nRain fell.")
    assert within not in extract(own, [0.1, 0.01, 0.9, 0.1], 8)
    assert extract(own, [0.01, 0.2, 0.9, 0.01], 10) == f"{start} {within}"


def test_a_surname_needs_its_full_name_even_without_an_entity():
    later = "Bakers blame Hall for prices."
    for first, is_taken in (("Stuart Hall owns a mill.", False), ("Old mills are now rare.", True)):
        assert (later in extract(units(f"{LEAD} {first} Rain fell. {later}"), [0.5, 0.01, 0.1, 0.9], 8)) == is_taken


@pytest.mark.parametrize(
    "adrift",
    ["Later on he sold it.", "This ruined the bakers.", "See the following drawing.", "Prices are given below."],
)
def test_what_points_to_nothing_in_the_extract_is_not_taken(adrift):
    own = units(f"{LEAD} Very many long talks came to nothing at all. {adrift} Rain fell all day long.")
    assert extract(own, [0.5, 0.01, 0.9, 0.1], 11) == f"{LEAD} Rain fell all day long."


@given(st.integers(0, 999), st.integers(6, 30))
def test_whatever_the_scores_a_surname_or_a_pronoun_follows_the_name(seed, budget):
    text = f"{LEAD} Ada Lund owns a mill. Bakers blame Lund. Rain fell. Few like her. The mill is old."
    own, chance = with_entity(text, "Ada Lund", "Lund", "her"), random.Random(seed)
    found = extract(own, [chance.random() for _ in own.spans], budget)
    assert "Ada Lund" in found or not re.search("Lund|her", found)


@pytest.mark.parametrize("limit", [None, 30])
def test_a_graph_gives_its_mentions_back_in_characters(hub, limit):
    hub(minilm.NAME)
    text = "Zoë Lund owns a mill.\n\nShe sold the mill in May, and Lund left town with her dog, which was very old."
    annotation, spec = Annotators().annotate(Article(text_record(text, 0))), minilm.load(256)[0]
    found = entity_spans(text, build_graph(text, annotation, spec, limit), spec)
    assert found and all(any(own == whole[: len(own)] for whole in annotation.entities) for own in found)


@pytest.mark.parametrize(
    "real",
    [
        "Subscribe to the topic before you publish a message.",
        "Written by two monks in the year of the flood.",
        "Accessed pages stay in the cache.",
        "The pipe in a|b|c joins three commands.",
        "Few readers ever open our newsletter.",
    ],
)
def test_prose_in_the_body_is_not_taken_for_a_notice(real):
    body = [f"Workers carried sack number {n} uphill." for n in range(10)]
    own = units("\n\n".join([*body[:5], real.replace("|", "¦"), *body[5:]]))
    own = replace(own, text=own.text.replace("¦", "|"))
    assert real in extract(own, [0.01] * 5 + [0.9] + [0.01] * 5, 12)


PROSE = (
    "The mill at Lund grinds flour for nine bakers in the valley.",
    "A new wheel was fitted in spring, and output has doubled since.",
    "The miller now hopes to sell oats as well as wheat.",
    "Visitors may watch the stones turn on any dry Sunday.",
)
PAGE = f"""<html><body><article><h1>Why does the mill matter?</h1>
<p>{PROSE[0].replace(" flour", chr(10) + "  <code>flour</code>")}</p>
<p><b>Faster grinding.</b> {PROSE[1]}</p>
<pre>The wheel turns.
grind(oats)</pre>
<p>The call grinds one sack of oats.</p>
<p><em>The mill is seen here from the river.</em></p>
<div class="para"><strong>Plans</strong> {PROSE[2].replace("oats", "<a href='o'>oats</a>")}</div>
<blockquote><p>I never liked that mill.</p></blockquote>
<p>{PROSE[3]}</p>
<p>Anyone may copy the text under <a rel="license" href="l">a free licence</a>.</p>
</article></body></html>"""
POST = """+++
title = "Mill"
+++
# Why does the mill matter?

{}

**Faster grinding.** {}

    The wheel turns.

```
grind(oats)
```

The call grinds one sack of oats.

*The mill is seen here from the river.*

**Plans**: {}

> I never liked that mill.

{}

Anyone may copy the text under [a free licence](https://creativecommons.org/licenses/by/4.0/).
""".format(*PROSE)


@pytest.mark.parametrize(("name", "content"), [("mill.html", PAGE), ("mill.md", POST)])
def test_only_a_pages_running_text_is_taken_and_the_rest_is_still_read(hub, tmp_path, name, content):
    hub(minilm.NAME)
    (tmp_path / name).write_text(content)
    (record,) = read(tmp_path / name)
    assert all(own in record.text for own in (*PROSE, "The wheel turns.", "Faster grinding. A new"))
    assert Summarizer.load("extract")(record, max_words=200).summary == " ".join(PROSE)


def test_a_page_that_is_all_set_apart_still_has_an_extract(hub, tmp_path):
    hub(minilm.NAME)
    (tmp_path / "a.md").write_text("\n\n".join(f"> {own}" for own in PROSE))
    assert Summarizer.load("extract")(read(tmp_path / "a.md")[0], max_words=200).summary == " ".join(PROSE)
