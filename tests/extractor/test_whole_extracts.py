"""An extract reads as sentences, uses its budget, and joins nothing that its source keeps apart."""

import json
import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum import Summarizer
from fairseq_negsum.extractor import minilm
from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.extractor.groups import groups, running_text
from fairseq_negsum.extractor.text_encoder import TextEncoder
from fairseq_negsum.text.plain_text import sentence_spans
from fairseq_negsum.text.sentences import sentences
from fairseq_negsum.text.words import WORD
from tests.support.commands import CASES
from tests.support.extracts import extract, units


def groups_of(text):
    return groups(own := units(text), running_text(own))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Ito of the U.S. Navy met J. K. Lee at 5 p.m. on Jan. 5. He left.", 2),
        ("They took plan B. Then it rained in the U.S. The end.", 3),
        ('"Why?" she asked. See Fig. 3 and Lee et al. (2005) for no. 7.', 2),
        ("It uses java.lang.String and Node.Js on example.Com now.The end came.", 2),
        ("It is old. [1] [2] It burned.[3] 1. Then it fell.", 3),
    ],
)
def test_sentences(text, expected):
    assert len(sentences(text)) == expected


@given(
    st.lists(st.sampled_from(["Mr.", "He", "left", ".", "!", " ", " ", "\n", '"', "[1]", "U.S.", "-LRB-", "``"])).map(
        "".join
    )
)
def test_the_splitter_loses_and_repeats_nothing(text):
    spans = list(sentence_spans(text))
    assert "".join(text[start:end] for start, end in spans).replace(" ", "").replace("\n", "") == "".join(text.split())


@pytest.mark.parametrize(
    ("name", "end"), [("abbreviations.txt", "since the collapse."), ("glued_sentences.txt", "since the collapse.")]
)
def test_lead_and_annotate_split_alike(negsum, name, end):
    text, found = (CASES / name).read_text(), json.loads(negsum("annotate --json", CASES / name).ok().output)
    lead = negsum("lead", CASES / name).ok().output.strip()
    assert lead == " ".join(text[start:stop] for start, stop in found["sentences"][:3]) and lead.endswith(end)


def test_edus_one_a_line_are_imported(negsum):
    found = json.loads(
        negsum("annotate --json", CASES / "lopez.txt", "--annotations", CASES / "lopez.edus").ok().output
    )
    edus = [(CASES / "lopez.txt").read_text()[edu["start"] : edu["end"]] for edu in found["edus"]]
    assert edus == (CASES / "lopez.edus").read_text().splitlines()
    assert sum(edu["head"] is None for edu in found["edus"]) == 1


@pytest.mark.parametrize(
    "junk",
    [
        "What we did", "By Pia Holm.", "Posted on 3 May by the team.", "Photo: the mill in 1990.", "Lost jobs 200 0",
        "Subscribe for more posts like this!", "Pia Holm (left) opens the mill.", "The mill from the river .",
        "In this file photo the mill still stands.", "Old days: In this 1990 photo it still stands.",
    ],
)  # fmt: skip
def test_what_is_no_prose_is_not_taken_whatever_its_score(junk):
    body = "The mill burned down in the winter."
    assert extract(units(f"{junk}\n\n{body}"), [1.0, 0.1]) == body


@pytest.mark.parametrize(
    ("text", "chosen", "expected"),
    [
        ("It was built in 1742,|and was enlarged twice. [2] [3]", [0], "It was built in 1742."),
        ("The mill[1] is old (Lee et al., 2005), as we know. [2]", [0], "The mill is old, as we know."),
        (
            "NASA — the agency — is safe (below 5 mg) on items[1].",
            [0],
            "NASA — the agency — is safe (below 5 mg) on items[1].",
        ),
        ("The Associated Press (AP) said [t]he law is void.", [0], "The Associated Press (AP) said [t]he law is void."),
        ("LONDON (CNN) -- The mill burned.", [0], "The mill burned."),
        ("The mill,|which is old,|burned.", [0, 2], "The mill burned."),
        ("The mill burned|after a lamp fell,|a court heard.", [0, 2], "The mill burned, a court heard."),
        ("The mill burned,|which was old,|a court heard.", [0, 2], "The mill burned, a court heard."),
        ("So, as ever,|max_len is set.", [1], "max_len is set."),
        ("Ada, pictured, sold the mill.", [0], "Ada sold the mill."),
        ("But|when rain fell,|Bo left.", [0, 2], "But Bo left."),
        ("Ada knew Bo and,|while in town,|asked for help.", [0], "Ada knew Bo."),
        ("Ada sold the land,|which was poor.", [0], "Ada sold the land."),
        ("Ada knew Bo, but|as it rained,|she left.", [0], "Ada knew Bo."),
        ("Police said|the mill burned.", [1], "The mill burned."),
        ('She said: "It burned,|and we ran."', [0], 'She said: "It burned."'),
        ("Ada came. Rain fell. Bo left. She stayed.", [0, 1, 3], "Ada came. Rain fell. […] She stayed."),
    ],
)
def test_wording(text, chosen, expected):
    assert units(text).extract(chosen, whole=True) == expected


@pytest.mark.parametrize(
    ("text", "stands_alone"),
    [
        ("Another player|Ada named was Bo.", False),
        ('Ada said:|"Bo has left the town for a farm."', False),
        ("Ada told the paper|Bo has left the town for a farm.", True),
        ("When the mill is dry,|Bo has left the town for a farm.", False),
        ("After the fire,|Bo has left the town for a farm.", True),
    ],
)
def test_a_sentence_is_entered_only_after_a_comma_or_a_verb_of_saying(text, stands_alone):
    assert (frozenset([1]) in groups_of(text)) == stands_alone


@pytest.mark.parametrize(
    "text",
    [
        "The whole network of the town is quite neutral|when all packets are equal.",
        "The term names a set of techniques that guarantee|or improve the service.",
        "A man who sold the old mill in town|and the land,|has been charged with fraud.",
        "The old mill burned down (the barn,|which is new, did not) last night.",
        'Ada said to us that it was "a sad day,|and a costly one."',
        "The team closed out the last game in minutes to finally|and formally win the cup.",
        "To use the shell in your own scripts,|look at this module.",
    ],
)
def test_a_sentence_is_not_cut_where_its_start_would_be_false_or_broken(text):
    assert frozenset([0]) not in groups_of(text) and groups_of(text)


def test_the_extract_is_chosen_as_a_whole():
    text = "The old mill burned down last night. Last night the mill, old, burned. Bakers lost their flour."
    text += " Prices rose." * 2
    own = units(text)
    assert (
        extract(own, [0.9, 0.8, 0.5, 0.1, 0.1], 13)
        == "The old mill burned down last night. Bakers lost their flour. Prices rose."
    )
    assert extract(own, [0.1, 0.1, 0.1, 0.9, 0.9]).count("Prices rose") == 1
    # The best sentence would leave no room for two that are worth more together.
    own = units("Ada sold the old red mill. Bo bought three farms. Cy left for Spain.")
    assert extract(own, [0.55, 0.5, 0.5], 8) == "Bo bought three farms. Cy left for Spain."


@pytest.mark.parametrize("opening", ["But he", "He", "So they", "Those who saw it"])
def test_an_extract_does_not_open_with_what_follows_nothing(opening):
    adrift = f"{opening} sold the mill."
    own = units(f"Ada and Bo met in town last winter. {adrift} Bakers lost their flour.")
    assert extract(own, [0.1, 0.9, 0.5], 7) == "Bakers lost their flour."
    assert extract(own, [0.1, 0.9, 0.5], 30) == own.text
    # Where the source opens so, or nothing else fits, it stands.
    assert extract(units(f"A heading\n\n{adrift} Bakers lost their flour."), [0.1, 0.9, 0.1], 7) == adrift
    assert extract(units(f"Ada and Bo met in town last winter. {adrift}"), [0.1, 0.9], 7) == adrift


@given(st.integers(0, 999), st.integers(5, 40))
def test_an_extract_has_only_its_sources_words_in_their_order_and_within_the_budget(seed, budget):
    chance = random.Random(seed)
    own = units(
        "The mill,|which is old,|burned. [1] If wet,|we stay,|she said. Bo left. Cy came,|and Di went (see Fig. 2)."
    )
    found = extract(own, [chance.random() for _ in own.spans], budget)
    source = iter(WORD.findall(own.text.lower()))
    assert all(word in source for word in WORD.findall(found.lower()))
    assert 0 < len(WORD.findall(found)) <= budget and found.endswith(".") and ",." not in found


@pytest.fixture(scope="module")
def bundled(hub):
    hub(minilm.NAME)
    return Summarizer.load("extract")


def test_the_bundled_extractor_on_a_post_an_encyclopedia_and_a_transcript(bundled, negsum):
    post, wiki = (
        json.loads(negsum("read --json", CASES / name).output)["text"] for name in ("blog.md", "wiki_marks.txt")
    )
    assert "replaced RabbitMQ with" in bundled(post).summary
    for text in (post, wiki):
        found = bundled(text, max_words=200).summary
        assert not any(
            junk in found for junk in ("Posted", "Subscribe", "Median", "background For", "[1", "History", "See also")
        )
        assert all(own[-1] in ".?!" for own in sentences(found))
    assert 34 <= len(bundled(post, max_words=40).summary.split()) <= 40
    talk = (
        "Al: Should we paint the old bridge green this year?\n"
        + "Bo: Hm.\n" * 9
        + "Cy: Selling it is a very cool idea."
    )
    assert "? […] " in bundled(talk, max_words=19).summary


def test_the_bundled_encoder_equals_transformers(hub):
    hub(minilm.NAME)
    (spec, ours), reference = minilm.load(16), EncoderSpec.fetch(minilm.NAME)
    theirs, text = TextEncoder(reference, 16, pretrained=True).eval(), "Łódź's mill [SEP] burned down, 水 and all. " * 3
    ids = spec.tokenizer.encode(text).ids
    assert ids == reference.tokenizer.encode(text).ids and ours.fingerprint() == theirs.fingerprint()
    arguments = (torch.tensor(ids), [len(ids)], torch.tensor([0, 15, 31]))
    torch.testing.assert_close(ours(*arguments), theirs(*arguments), atol=1e-4, rtol=0)
