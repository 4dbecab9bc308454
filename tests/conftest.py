import os
from pathlib import Path

import pytest
from hypothesis import settings

from fairseq_negsum.cli import main
from tests.support import documents, meetings, scripts, seq2seq, tiny
from tests.support.commands import Result, fairseq, words

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that neither worker is left alone with them at the end."""
    folders = {"tasks": 0, "cli": 1, "inference": 1, "prepare": 1}
    items.sort(
        key=lambda item: (
            item.path.stem not in ("test_recipes", "test_distributed"),
            folders.get(item.path.parent.name, 2),
        )
    )


@pytest.fixture
def negsum(capsys):
    """Runs the command in this process. The output is standard output, or standard error after a failure."""

    def run(*arguments):
        capsys.readouterr()
        status = main(words(*arguments))
        captured = capsys.readouterr()
        result = Result(status, captured.err if status else captured.out)
        result.printed, result.messages = captured.out, captured.err
        return result

    return run


@pytest.fixture(scope="session")
def real_data():
    def find(name):
        folder = Path(os.environ.get("NEGSUM_DATA", ""), name)
        if "NEGSUM_DATA" not in os.environ or not folder.is_dir():
            pytest.skip(f"needs real data: set NEGSUM_DATA to a folder that holds {name}/")
        return folder

    return find


@pytest.fixture(scope="session")
def hub():
    """Skips only where a model's files can be neither found nor fetched. A loader that fails still fails."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    def require(name):
        try:
            hf_hub_download(name, "config.json")
        except LocalEntryNotFoundError:
            pytest.skip(f"needs {name}, and the Hugging Face hub cannot be reached")

    return require


@pytest.fixture(scope="session")
def samsum(real_data):
    return real_data("samsum")


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for seed, (name, count) in enumerate({"train": 240, "val": 20, "test": 20}.items()):
        tiny.write_json(folder / f"{name}.json", tiny.errands(count, seed))
    return folder


@pytest.fixture(scope="session")
def splits(corpus):
    """There are so few different errands that the splits share some."""
    files = ("--train", corpus / "train.json", "--valid", corpus / "val.json", "--test", corpus / "test.json")
    return (*files, "--keep-overlap")


@pytest.fixture(scope="session")
def huggingface_bart(tmp_path_factory):
    return tiny.save_huggingface_bart(tmp_path_factory.mktemp("huggingface"))


@pytest.fixture(scope="session")
def flan(tmp_path_factory):
    return seq2seq.save_model(tmp_path_factory.mktemp("flan"), "flan-t5")


@pytest.fixture
def ready_models(flan, tmp_path, monkeypatch):
    """The ready models, whose only writer is a tiny model in Flan-T5's place. Gives the list of what was fetched."""
    from fairseq_negsum import api
    from fairseq_negsum.writers import published

    fetched = []
    monkeypatch.setenv("NEGSUM_CACHE", str(tmp_path / "cache"))
    api._checker.cache_clear()
    monkeypatch.setattr(published, "_loaded", {})
    monkeypatch.setattr("fairseq_negsum.writers.loading._has_memory", lambda _: False)
    monkeypatch.setattr("fairseq_negsum.checking.searching.meanings", scripts.meanings)
    monkeypatch.setattr("fairseq_negsum.inference.minutes.sections.meanings", scripts.meanings)
    monkeypatch.setattr(published.Published, "fetch", lambda self: fetched.append(self.name))
    for name in published.MODELS:
        monkeypatch.setitem(published.MODELS, name, published.Published(str(flan), "revision", 0, 0))
    return fetched


@pytest.fixture
def judge(ready_models, monkeypatch):
    """The checker's model then answers `answer(source, claim)`: Yes, It (cannot be said) or No. Gives its questions."""
    from fairseq_negsum.base.devices import Hardware
    from fairseq_negsum.writers.published import shared_model

    model, asked = shared_model("chat", Hardware()), []

    def run(answer):
        def first_logits(source, _):
            asked.append(model.decode(source))
            text, _, question = asked[-1].partition(" Based on the paragraph above can we conclude that ")
            given = answer(text, question.partition("? OPTIONS")[0])
            return [5.0 * (given == word) for word in ("Yes", "Yes", "It", "It", "No", "No")]

        monkeypatch.setattr(model, "first_logits", first_logits)
        monkeypatch.setattr(model, "log_probabilities", lambda ids, y: [(n, [-1.0] * len(y)) for n in range(len(ids))])
        return asked

    return run


@pytest.fixture
def writer(ready_models, monkeypatch):
    """A scripted instruction model in SmolLM3's place."""
    own = scripts.Writer()
    monkeypatch.setattr("fairseq_negsum.writers.loading._has_memory", lambda _: True)
    monkeypatch.setattr("fairseq_negsum.writers.loading._local", lambda *_: own)
    return own


@pytest.fixture
def minutes(writer, monkeypatch):
    """The model for meetings, scripted for `meetings.TEXT`."""
    writer.draft, writer.false = " ".join(meetings.NOTES), ["bring the stove"]
    writer.labels = dict(meetings.NOTES)
    monkeypatch.setattr("fairseq_negsum.inference.minutes.engine.Chooser", meetings.Chooser)
    return writer


@pytest.fixture(scope="session")
def scratch_data(tmp_path_factory, splits):
    out = tmp_path_factory.mktemp("scratch") / "data"
    assert main(words("prepare dialogues", *splits, "--sentencepiece 160 --out", out)) == 0
    return out


@pytest.fixture(scope="session")
def bart_data(tmp_path_factory, splits, huggingface_bart):
    out = tmp_path_factory.mktemp("bart") / "data"
    assert (
        main(words("prepare dialogues", *splits, "--limit-train 32 --pretrained", huggingface_bart, "--out", out)) == 0
    )
    return out


@pytest.fixture(scope="session")
def pretrained(bart_data):
    return ("--arch bart_base --finetune-from-model", bart_data / "pretrained.pt")


@pytest.fixture(scope="session")
def trained_bart(tmp_path_factory, splits, huggingface_bart):
    """A folder with `data`, the checkpoint `checkpoint_last.pt` and its export `model`."""
    out = tmp_path_factory.mktemp("trained-bart")
    assert (
        main(words("prepare dialogues", *splits, "--cues none --pretrained", huggingface_bart, "--out", out / "data"))
        == 0
    )
    start = ("--arch bart_base --finetune-from-model", out / "data" / "pretrained.pt")
    tiny.train(
        out / "data",
        out,
        *start,
        "--cues none --batch-size 16 --max-epoch 20 --dropout 0 --save-interval 20 --validate-interval 20",
    ).ok()
    assert main(words("export", out / "checkpoint_last.pt", "--out", out / "model")) == 0
    return out


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return documents.save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def articles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("articles")
    for seed, (name, count) in enumerate({"train": 64, "valid": 8, "test": 8}.items()):
        documents.write_lines(folder / f"{name}.jsonl", documents.reports(count, seed))
    return folder


@pytest.fixture(scope="session")
def article_splits(articles):
    return [part for name in ("train", "valid", "test") for part in (f"--{name}", articles / f"{name}.jsonl")]


@pytest.fixture(scope="session")
def graph_data(tmp_path_factory, article_splits, encoder):
    out = tmp_path_factory.mktemp("graphs") / "data"
    assert main(words("prepare documents", *article_splits, "--workers 1 --encoder", encoder, "--out", out)) == 0
    return out


@pytest.fixture(scope="session")
def trained_extractor(tmp_path_factory, graph_data):
    """A folder with the checkpoint `checkpoint_last.pt`, its export `model`, and `train.log`."""
    out = tmp_path_factory.mktemp("trained-extractor")
    result = fairseq(
        "train", graph_data, documents.EXTRACTOR, "--max-epoch 5 --eval-rouge --max-edus 1 --save-dir", out
    )
    (out / "train.log").write_text(result.ok().output)
    assert main(words("export", out / "checkpoint_last.pt", "--max-edus 1 --no-grammatical --out", out / "model")) == 0
    return out
