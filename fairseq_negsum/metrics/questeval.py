"""QuestEval (Scialom et al., 2021), as section 3.4 of the dialogue paper describes it.

Precision: questions about the summary are answered from the source, and the answers compared.
Recall: how answerable the source's questions are from the summary, each with its learned weight.
"""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from fairseq_negsum.base.hub import load_model, load_tokenizer, public_name
from fairseq_negsum.base.requirements import require_spacy_model, spacy_pipeline
from fairseq_negsum.metrics.base import Examples, Table, harmonic_mean, padded_batches

logger = logging.getLogger(__name__)

_LIMIT = 512
_AROUND_THE_TEXT = 96  # Tokens for a prompt's own words, a question and an answer.


@dataclass(frozen=True)
class Role:
    model: str
    prompt: str
    watched: str = ""
    """The word whose first token's probability is read."""


# The formats are those of the questeval package, 0.2.4.
PUBLISHED = (
    Role("ThomasNLG/t5-qg_squad1-en", "sv1 </s> {answer} </s> {text}"),
    Role("ThomasNLG/t5-qa_squad2neg-en", "{question} </s> {text}", "unanswerable"),
    Role("ThomasNLG/t5-weighter_cnndm-en", "{answer} </s> {question} </s> {text}", "true"),
)
_INSTRUCTIONS = (
    'Write a question about the text whose answer is "{answer}". Text: {text}',
    'Answer from the text, or say "unanswerable". Question: {question} Text: {text}',
    'True or false: a summary of the text should answer "{question}" with "{answer}". Text: {text}',
)


class TextToText:
    def __init__(self, name: str, device: torch.device) -> None:
        self._model = load_model("AutoModelForSeq2SeqLM", name).to(device).eval()
        self._tokenizer, self._device, self._warned = load_tokenizer(name), device, False

    def beginning(self, text: str) -> str:
        """As much as every prompt has room for."""
        room = _LIMIT - _AROUND_THE_TEXT
        offsets = self._tokenizer(text[:20_000], add_special_tokens=False, return_offsets_mapping=True)[
            "offset_mapping"
        ]
        if len(offsets) <= room:
            return text[:20_000]
        if not self._warned:
            self._warned = True
            logger.warning("QuestEval reads only the first %d tokens of a longer text", room)
        return text[: offsets[room][0] + 1].rpartition(" ")[0] or text[: offsets[room][0]]

    @torch.inference_mode()
    def __call__(self, prompts: Sequence[str], watched: str, tokens: int, title: str) -> list[tuple[str, float]]:
        """Each greedy output, and the probability that it starts as `watched` does."""
        unique = sorted(set(prompts))
        ids = self._tokenizer(unique, truncation=True, max_length=_LIMIT)["input_ids"] if unique else []
        first = self._tokenizer(watched)["input_ids"][0]
        options = {"num_beams": 1, "do_sample": False, "output_logits": True, "return_dict_in_generate": True}
        results = {}
        for batch, inputs in padded_batches(self._tokenizer, [{"input_ids": row} for row in ids], 4096, title):
            output = self._model.generate(**inputs.to(self._device), max_new_tokens=tokens, **options)
            texts = self._tokenizer.batch_decode(output.sequences, skip_special_tokens=True)
            for n, text, probability in zip(batch, texts, output.logits[0].softmax(1)[:, first].tolist(), strict=True):
                results[unique[n]] = (text.strip(), probability)
        return [results[prompt] for prompt in prompts]


@dataclass(frozen=True)
class Question:
    question: str
    answer: str


class QuestEval:
    def __init__(self, substitute: str | None, device: torch.device) -> None:
        """`substitute` is one instruction-tuned model for all three roles."""
        require_spacy_model()
        stand_ins = (
            Role(substitute or "", text, role.watched) for role, text in zip(PUBLISHED, _INSTRUCTIONS, strict=True)
        )
        self._asker, self._answerer, self._weighter = roles = tuple(stand_ins) if substitute else PUBLISHED
        self._models = {name: TextToText(name, device) for name in dict.fromkeys(role.model for role in roles)}
        self._questions: dict[str, list[Question]] = {}
        self._weights: dict[tuple[Question, str], float] = {}
        models = f"substitute={public_name(substitute)}" if substitute else "published"
        self.signature = f"questeval:{models}|weights:learned|mean:harmonic"

    def measure(self, hypotheses: Sequence[str], examples: Examples) -> dict[str, Table]:
        assert examples.sources is not None
        summaries, sources = (list(map(self._seen, texts)) for texts in (hypotheses, examples.sources))
        pairs = list(zip(summaries, sources, strict=True))
        self._ask([*summaries, *sources])
        unweighted = list(
            {(q, source): 0 for source in sources for q in self._questions[source]}.keys() - self._weights.keys()
        )
        for key, (_, weight) in zip(unweighted, self._run(self._weighter, unweighted, 1, "weights"), strict=True):
            self._weights[key] = weight
        asked = [(q, other) for pair in pairs for text, other in (pair, pair[::-1]) for q in self._questions[text]]
        answers = dict(zip(asked, self._run(self._answerer, asked, 20, "answers"), strict=True))

        rows = []
        for summary, source in pairs:
            agreements = [answer_f1(q.answer, answers[q, source][0]) for q in self._questions[summary]]
            weights = np.array([self._weights[q, source] for q in self._questions[source]])
            answerable = np.array([1 - answers[q, summary][1] for q in self._questions[source]])
            precision = float(np.mean(agreements)) if agreements else 0.0
            recall = float(weights @ answerable / weights.sum()) if summary and weights.sum() else 0.0
            rows.append((precision, recall, harmonic_mean(precision, recall)))
        return {"questeval": np.array(rows)}

    def _seen(self, text: str) -> str:
        """What the prompts hold of it, and so where answers may come from. A literal </s> would be their separator."""
        return self._models[self._answerer.model].beginning(" ".join(text.replace("</s>", "< /s>").split()))

    def _ask(self, texts: Sequence[str]) -> None:
        new = sorted(set(texts) - self._questions.keys())
        wanted = [(Question("", answer), text) for text in new for answer in answers_in(text)]
        self._questions |= {text: [] for text in new}
        for (blank, text), (question, _) in zip(wanted, self._run(self._asker, wanted, 32, "questions"), strict=True):
            self._questions[text].append(Question(question, blank.answer))

    def _run(
        self, role: Role, items: Sequence[tuple[Question, str]], tokens: int, title: str
    ) -> list[tuple[str, float]]:
        prompts = [role.prompt.format(question=q.question, answer=q.answer, text=text) for q, text in items]
        return self._models[role.model](prompts, role.watched, tokens, f"QuestEval's {title}")


def answers_in(text: str) -> list[str]:
    """Its named entities and noun phrases, without pronouns."""
    doc = spacy_pipeline()(text)
    spans = [*doc.ents, *(chunk for chunk in doc.noun_chunks if chunk.root.pos_ in ("NOUN", "PROPN"))]
    return list(dict.fromkeys(span.text for span in spans))


def answer_f1(wanted: str, given: str) -> float:
    """SQuAD's overlap of words, without case, punctuation and articles."""
    first, second = (
        Counter(word for word in re.sub(r"[^\w\s]", "", text.lower()).split() if word not in ("a", "an", "the"))
        for text in (wanted, given)
    )
    return 2 * (first & second).total() / (first.total() + second.total() or 1)
