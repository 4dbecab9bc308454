"""The flags that `summarize`, `check`, `explain` and `export` share."""

import argparse
from dataclasses import fields
from typing import TYPE_CHECKING

from fairseq_negsum.checking.results import CHECK_MODELS
from fairseq_negsum.cli import arguments
from fairseq_negsum.writers.options import LONG_INPUTS, Options

if TYPE_CHECKING:
    from fairseq_negsum.api import Summarizer


def add_decoding(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    """Returns the encoder-decoders' group."""
    switch, positive = argparse.BooleanOptionalAction, arguments.whole_number(1)
    parser.add_argument("--max-words", type=positive, metavar="N", help="a hard limit, for every model")
    group = parser.add_argument_group("an extractor's decoding")
    group.add_argument("--max-edus", type=positive, metavar="N")
    group.add_argument("--usual-words", type=positive, metavar="N", help="about how long the summaries are to be")
    group.add_argument("--grammatical", action=switch, help="take along the clauses that a chosen one needs")
    group.add_argument("--trigram-blocking", action=switch, help="skip a clause that repeats three words in a row")
    group = parser.add_argument_group("an encoder-decoder's decoding")
    group.add_argument("--prompt", metavar="TEXT", help="what stands around the source, as in 'summarize: {text}'")
    group.add_argument("--beam", type=positive, metavar="N", help="1 is greedy")
    group.add_argument("--lenpen", type=float, metavar="X", help="higher gives longer summaries")
    group.add_argument("--min-len", type=arguments.whole_number(0), metavar="TOKENS")
    group.add_argument(
        "--min-len-factor", type=float, metavar="X", help="at least X times the square root of the source's tokens"
    )
    group.add_argument("--max-len", type=arguments.whole_number(2), metavar="TOKENS")
    group.add_argument("--no-repeat-ngram-size", type=arguments.whole_number(0), metavar="N")
    return group


def add_model_and_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        default=["-"],
        metavar="FILE",
        help="chats, articles, corpora or folders (default: -, standard input)",
    )
    arguments.add_kind_and_limit(parser)
    add_model(parser)
    arguments.add_fields(parser)


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="M",
        help="chat, chat-small, ticket, thread, meeting, extract, a model folder, a checkpoint or a Hugging Face "
        "model (default: a ready one, by the input)",
    )
    add_writer(parser)
    parser.add_argument("--ask", metavar="QUESTION", help="answer this from each conversation, with its turns")
    parser.add_argument("--fast", action="store_true", help="run an encoder-decoder in 8-bit integers")
    parser.add_argument(
        "--check",
        action=argparse.BooleanOptionalAction,
        help="add the verdicts of `negsum check` (default: only in `explain`, after Flan-T5)",
    )
    parser.add_argument("--check-model", choices=CHECK_MODELS, help="as `check --model`")
    arguments.add_device(parser)
    add_decoding(parser).add_argument(
        "--long-inputs",
        choices=LONG_INPUTS,
        help="beyond the model's limit: let the extractor choose what it reads, summarize in parts (default), or cut",
    )


def add_writer(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--writer",
        metavar="NAME",
        help="smollm3, flan, a Hugging Face model or a folder (default: flan for short English chats, else smollm3)",
    )
    parser.add_argument(
        "--endpoint", metavar="URL", help="the writer is on this OpenAI-compatible server, whose key is NEGSUM_API_KEY"
    )
    parser.add_argument(
        "--no-masking", dest="masking", action="store_false", default=None, help="leave cards, passwords and codes in"
    )


def options(args: argparse.Namespace) -> Options:
    given = {field.name: getattr(args, field.name, None) for field in fields(Options)}
    if getattr(args, "check_model", None) and args.check is None:
        given["check"] = True
    return Options(**given)


def summarizer(args: argparse.Namespace) -> "Summarizer":
    """Its model is loaded for the first input."""
    from fairseq_negsum.api import Summarizer

    return Summarizer.load(
        args.model,
        writer=args.writer,
        endpoint=args.endpoint,
        device=args.device,
        threads=args.threads,
        fast=args.fast,
        check_model=args.check_model,
        lazy=True,
    )
