"""The ready models, and the choice among them. A tiny model stands in for the published ones."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum import NegsumError, Summarizer, Turn
from fairseq_negsum.inference.choice import flan_spoils, model_for
from fairseq_negsum.readers.records import text_record
from fairseq_negsum.writers import published
from fairseq_negsum.writers.options import Options
from fairseq_negsum.writers.seq2seq import conversion
from fairseq_negsum.writers.spelling import Spelling
from tests.support import seq2seq, tiny
from tests.support.commands import CASES, PLUGIN

TEAM = (CASES / "team.txt").read_text()
SPEECH = "Al: So we should look at the budget for the coming year first.\nBo: Yes, and then the venue.\n" * 3


@pytest.fixture
def scripted(ready_models, monkeypatch):
    """A summarizer with no model named, and the sources that the ready models are given."""

    def run(write):
        return Summarizer.load(), seq2seq.script(seq2seq.model_of(Summarizer.load("chat")), monkeypatch, write)

    return run


@pytest.mark.parametrize(
    ("text", "options", "model"),
    [
        ("Customer: Hi\nAgent: Hello", {}, "ticket"),
        ("CLIENT 1: Hi\nDana (Customer Support): Hello", {}, "ticket"),
        ("user: Hi\nassistant: Hello", {}, "chat"),
        ("Agent Smith: Hi\nRepa: Hello", {}, "chat"),
        ("Priya (Guest): Hi\nTom (Staff Engineer): Hello", {}, "chat"),
        ("Ann (Client Partner): Hi\nBo (Support): Hello", {}, "chat"),
        ("User Interface: Hi\nCustomer Service: Hello", {}, "chat"),
        ("Ida (customer): Hi\nSam (agent, private note): Hello", {"beam": 2}, "ticket"),
        ("Customer: Where is my parcel?\nCustomer: Hello?", {}, "ticket"),
        (TEAM * 3, {}, "thread"),
        (TEAM * 9, {}, "thread"),
        (SPEECH * 9, {"max_words": 50}, "meeting"),
        (SPEECH * 9, {"beam": 2}, "meeting"),
        ("1/2/24, 10:01 - Al: We walk to the lake\n2/2/24, 10:02 - Bo: I will come too\n" * 90, {}, "thread"),
        (TEAM * 9, {"long_inputs": "parts"}, "chat"),
        ("Customer: Hi\nAgent: Hello\n" * 200, {}, "ticket"),
        ((CASES / "meeting_markers.txt").read_text(), {}, "meeting"),
        ((CASES / "whisper_loop.srt").read_text(), {}, "meeting"),
        ("Al: ♪♫♪ (laughs) (sighs) (laughs)\nBo: I love you\nBo: I love you\nBo: I love you", {}, "chat"),
        (TEAM, {"kind": "article"}, "extract"),
        (TEAM, {"max_edus": 2}, "extract"),
        ("The bridge fell. Nobody was hurt.", {"max_words": 5}, "extract"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_default_follows_the_input(text, options, model):
    assert model_for(text_record(text, 0), Options(**options), lambda record: len(record.text) > 2000) == model


def test_a_mixed_folder_is_answered_in_order(scripted, hub, negsum):
    hub("sentence-transformers/all-MiniLM-L6-v2")
    scripted(lambda _, start: [f"{start} has an order" if start else "Anna will bring it."])
    files = (CASES / "team.txt", PLUGIN / "cli/demo/article.txt", CASES / "tickets.csv")
    chat, article, *tickets = map(json.loads, negsum("summarize --json", *files).ok().output.splitlines())
    assert (chat["id"], chat["summary"]) == ("team", "Anna will bring it.") and article["spans"]
    both = "The customer has an order. The agent has an order."
    assert [ticket["summary"] for ticket in tickets] == [both, both, both, "", both]
    result = negsum("summarize --beam 2", *files[:2])
    assert result.printed == "Anna will bring it.\n\n" and "--beam does not apply to an extractor" in result.messages


def test_messages_are_one_dialogue(scripted):
    summarizer, sources = scripted(lambda *_: ["Hello."])
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Hi: you"}, {"type": "image_url"}]},
        {"role": "assistant", "content": "Hello"},
    ]
    assert (summarizer(messages).summary, summarizer(messages).kind) == ("Hello.", "dialogue")
    assert sources[0] == "Dialogue: user: Hi: you assistant: Hello What was going on in that conversation?"
    assert len(summarizer([messages, "Al: Hi", messages])) == 3
    with pytest.raises(NegsumError, match="text 0: turn 1"):
        summarizer([{"role": "user"}])


def test_names_survive_the_vocabulary_and_speakers_without_one_get_one(scripted):
    summarizer, sources = scripted(lambda source, _: [source[10:].partition(" What was")[0]])
    chat = "Łukasz: Alex, #Person2# pays ₹5 in Łódź\n#Person2#: Lukasz\nB: A B"
    assert (
        summarizer(chat, kind="dialogue").summary == "Łukasz: Alex, #Person2# pays ₹ 5 in Łódź #Person2#: Lukasz B: A B"
    )
    assert sources[0].startswith("Dialogue: Lukaszz: Alex, Sam pays Rs 5 in Lodz Sam: Lukasz Chris: A B")


def test_a_role_stays_a_role_and_a_sign_keeps_its_meaning(scripted):
    summarizer, sources = scripted(lambda *_: ["Hello."])
    summarizer("Customer 4411: Hi ≥ 3, ≠ 4 <3\nAgent 7: <5 or ~6, 300₹")
    assert sources[0].startswith(
        "Dialogue: Customer 4411: Hi at least 3, is not 4 3 Agent 7: under 5 or about 6, 300 Rs"
    )
    assert Spelling([], str.isascii, False).turn(Turn("", "−18")).text == "-18"


def test_a_tickets_sentences_are_explained_under_their_own_questions(scripted, monkeypatch):
    summarizer, sources = scripted(lambda _, start: [f"{start} is here."])
    model, scored = seq2seq.model_of(Summarizer.load("ticket")), []
    own = model.log_probabilities
    monkeypatch.setattr(model, "log_probabilities", lambda ids, y: scored.append(model.decode(ids[-1])) or own(ids, y))
    (part,) = summarizer.explain("Customer: Hi\nAgent: Hello", check=False).parts
    assert scored == sources and [len(sentence.falls) for sentence in part.sentences] == [2, 2]


@given(
    st.lists(
        st.tuples(st.sampled_from(["Zoë", "Zoe", "Speaker 1", "Speaker 12", "田中"]), st.text("aeé ł", max_size=9))
    )
)
def test_respelling_can_be_undone(pairs):
    turns = [Turn(*pair) for pair in pairs]
    spelling = Spelling(turns, str.isascii, True)
    for turn in turns:
        assert str(spelling.turn(turn)).isascii() and spelling.restore(str(spelling.turn(turn))) == str(turn)


@pytest.mark.parametrize(
    ("text", "is_spoiled"),
    [
        ("Al: Lunch at 12:30? <file_gif>\nBo: Yes :) and/or coffee", False),
        ("Łukasz: pizza? or pasta?\nZoë: pizza", False),
        ("Al: Do you approve?\nBo: ❌", True),
        ("Al: Where is it?\nBo: In C:\\Apps or ~/tmp/old", True),
        ("Al: I will fix it.\nBo: Well.\n> I will fix it.", True),
        ("Jan: Kommst du heute Abend?\nEva: Ja, ich bringe Kuchen mit.", True),
        (TEAM, True),
    ],
)
def test_flan_keeps_only_the_chats_that_it_can_read(text, is_spoiled):
    assert flan_spoils(text_record(text, 0)) == is_spoiled


def test_a_summary_is_the_same_alone_and_in_any_company(ready_models):
    chats, summarizer = [record["dialogue"] for record in tiny.errands(8, 3)], Summarizer.load("chat-small")
    model, options = seq2seq.model_of(summarizer), {"min_len": 4, "max_len": 8}
    assert summarizer(chats, **options) == [summarizer(chat, **options) for chat in chats]
    sources = [model.source("{text}", chat * (1 + n)) for n, chat in enumerate(chats)]
    together = dict(model.log_probabilities(sources, [5, 6]))
    assert [together[n] for n in range(8)] == [next(model.log_probabilities([source], [5, 6]))[1] for source in sources]


def test_a_model_is_converted_once_and_again_if_it_is_damaged(ready_models, flan):
    def convert(_=None):
        return conversion.converted(str(flan), "revision", lambda folder: folder, published.MODELS["chat"].fetch)

    with ThreadPoolExecutor(2) as pool:
        (folder,) = set(pool.map(convert, range(2)))
    assert (
        seq2seq.model_of(Summarizer.load("chat")) is seq2seq.model_of(Summarizer.load("ticket"))
        and len(ready_models) == 1
    )
    whole = (folder / "ctranslate2/model.bin").read_bytes()
    (folder / "ctranslate2/model.bin").write_bytes(whole[:99])
    assert (convert() / "ctranslate2/model.bin").read_bytes() == whole and len(ready_models) == 2


@pytest.mark.parametrize(
    ("name", "said"), [("flan", "google/flan-t5-large (3.1 GB"), ("smollm3", "Converting HuggingFaceTB")]
)
def test_a_download_is_announced_and_one_that_fails_ends_the_run(negsum, tmp_path, monkeypatch, name, said):
    monkeypatch.setenv("NEGSUM_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    *_, announced, failed = negsum("summarize --writer", name, CASES / "tickets.csv").messages.splitlines()
    assert said in announced and "could be downloaded" in failed


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ((CASES / "article_chinese.txt").read_text(encoding="utf-8"), True),
        ("Jan: Kommst du heute Abend?\nEva: Ja, ich bringe Kuchen mit.", True),
        ("Ana: ¿Vienes a la fiesta?\nLuis: No, tengo que trabajar.", True),
        ("Łukasz: pizza? or pasta?\nZoë: pizza", False),
        (TEAM, False),
    ],
)
def test_text_that_is_not_english_gets_a_warning(flan, caplog, text, warns):
    Summarizer.load(flan)(text, max_len=2)
    assert ("does not look like English" in caplog.text) == warns


@pytest.mark.parametrize(
    ("chat", "written", "expected"),
    [
        ("Ann: wow!\nBob: ok\nAnn: :)", "They talk of a song.", 'Ann says only "wow!" and ":)". Bob says only "ok".'),
        (f"Ann: {'!' * 500}\nBob: ok", "They see a film.", f'Ann says only "{"!" * 60}…". Bob says only "ok".'),
        ("Al: pizzas?\nBo: yes", "Al and Bo will have pizza.", "Al and Bo will have pizza."),
        ("Al: I will never lend you my car again, not after this\nBo: as you wish", "They argue.", "They argue."),
        (
            "Client: hello?\nAgent: Hello, are you still there? I cannot see your order, so I am closing this chat.",
            "has an order to close.",
            'Client says only "hello?". The agent has an order to close.',
        ),
    ],
)
def test_no_topic_is_invented_for_a_few_words(scripted, chat, written, expected):
    summarizer, _ = scripted(lambda _, start: [f"{start} {written}".strip()])
    assert summarizer(chat).summary == expected
