"""BERTScore, entailment and QuestEval, with tiny models."""

import json

import pytest
import torch
import transformers

from fairseq_negsum import score
from fairseq_negsum.metrics import questeval
from fairseq_negsum.metrics.base import Examples
from tests.support import documents

SHORT, LONG = "A band played.", "Nobody knew when the road would close."


def test_bertscore_equals_a_direct_computation(tmp_path):
    folder = documents.save_encoder(tmp_path / "roberta-base", "roberta", num_hidden_layers=11)
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(folder),
        transformers.AutoModel.from_pretrained(folder),
    )
    first, second = (
        model(**tokenizer(f" {text}", return_tensors="pt"), output_hidden_states=True).hidden_states[10][0].detach()
        for text in (SHORT, LONG)
    )
    precision, recall = (
        torch.stack([torch.cosine_similarity(token[None], b).max() for token in a[1:-1]]).mean().item()
        for a, b in ((first, second), (second, first))
    )
    expected = 100 * (2 * precision * recall / (precision + recall) - 0.814463) / (1 - 0.814463)
    options = {"metrics": ["bertscore"], "models": {"bertscore": str(folder)}}
    scores = score([SHORT, "", LONG], [LONG, LONG, [SHORT, LONG]], **options)
    assert scores.examples["bertscore"] == pytest.approx([expected, 0, 100], abs=1e-3)
    assert scores.signature.startswith("bertscore:roberta-base|layer:10|idf:no|rescaled:yes")


def test_entailment_is_the_mean_over_sentences_of_the_best_window(negsum, tmp_path):
    labels = {"id2label": {0: "contradiction", 1: "ENTAILMENT", 2: "neutral"}}
    folder = documents.save_encoder(tmp_path / "nli", **labels)
    pipeline = transformers.pipeline("text-classification", str(folder), top_k=None)

    def direct(premise, sentence):
        return 100 * next(
            x["score"] for x in pipeline({"text": premise, "text_pair": sentence}) if x["label"] == "ENTAILMENT"
        )

    source, long_source = documents.FILLER[0], " ".join(["band"] * 60 + ["road"] * 27)
    records = [{"article": text, "summary": "x"} for text in (source, source, long_source)]
    (tmp_path / "h").write_text(f"{SHORT} {LONG}\n\n{SHORT}\n")
    files = ("--hypotheses", tmp_path / "h", "--references", documents.write_lines(tmp_path / "r.jsonl", records))
    output = negsum("score --per-example --metrics entailment --entailment-model", folder, *files).ok().output
    windows = [" ".join(long_source.split()[start : start + 28]) for start in (0, 21, 42, 63)]
    expected = [(direct(source, SHORT) + direct(source, LONG)) / 2, 0, max(direct(window, SHORT) for window in windows)]
    assert [json.loads(line)["entailment"] for line in output.splitlines()] == pytest.approx(expected, abs=1e-3)


def test_questeval_asks_in_the_published_formats_and_takes_the_harmonic_mean(monkeypatch):
    source, summary = "Anna bought a red lamp.", "Anna bought a lamp."
    replies = {
        "t5-qg_squad1-en": {
            f"sv1 </s> Anna </s> {source}": ("Who?", 0),
            f"sv1 </s> a red lamp </s> {source}": ("What exactly?", 0),
            f"sv1 </s> Anna </s> {summary}": ("Who?", 0),
            f"sv1 </s> a lamp </s> {summary}": ("What?", 0),
        },
        "t5-qa_squad2neg-en": {
            f"Who? </s> {source}": ("anna.", 0),
            f"What? </s> {source}": ("the red lamp", 0),
            f"Who? </s> {summary}": ("Anna", 0.1),
            f"What exactly? </s> {summary}": ("unanswerable", 0.7),
        },
        "t5-weighter_cnndm-en": {
            f"Anna </s> Who? </s> {source}": ("true", 0.6),
            f"a red lamp </s> What exactly? </s> {source}": ("false", 0.2),
        },
    }

    def scripted(name, device):
        def model(prompts, *_):
            return [replies[name.removeprefix("ThomasNLG/")][prompt] for prompt in prompts]

        model.beginning = str
        return model

    monkeypatch.setattr(questeval, "TextToText", scripted)
    scores = score([summary], ["unused"], sources=[source], metrics=["questeval"])
    precision, recall = 100 * (1 + 2 / 3) / 2, 100 * (0.6 * 0.9 + 0.2 * 0.3) / 0.8
    result = scores["questeval"]
    assert (result.precision, result.recall, result.f) == pytest.approx(
        (precision, recall, 2 / (1 / precision + 1 / recall))
    )
    assert scores.signature.startswith("questeval:published")


def test_questeval_runs_a_real_t5_and_its_signature_shows_the_substitute(tmp_path):
    folder = documents.save_encoder(tmp_path / "small-t5", "roberta")
    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2, "vocab_size": 420}
    config = transformers.T5Config(**sizes, decoder_start_token_id=0, pad_token_id=0, eos_token_id=2)
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    options = {"sources": [LONG, LONG], "metrics": ["questeval"], "models": {"questeval": str(folder)}}
    scores = score([SHORT, ""], ["x", "x"], **options)
    assert (
        45 < scores["questeval"].recall <= 50
    )  # Random weights seldom say "unanswerable". The empty summary scores 0.
    assert scores.signature.startswith("questeval:substitute=small-t5")

    metric = questeval.QuestEval(str(folder), "cpu")
    metric._run = lambda role, items, *_: [("Who?", 0.5)] * len(items)
    metric.measure([SHORT], Examples([["x"]], [f"{LONG} " * 90 + "Clara stole a map."]))
    assert {question.answer for own in metric._questions.values() for question in own} == {"A band", "the road"}
