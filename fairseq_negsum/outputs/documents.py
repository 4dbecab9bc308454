"""Results as JSON Lines, as plain lines, or as Markdown for people."""

import json
from collections.abc import Callable, Iterator, Sequence

from fairseq_negsum.base.escaping import inert_markdown
from fairseq_negsum.base.terminal import visible
from fairseq_negsum.inference.engine import Item
from fairseq_negsum.outputs import results
from fairseq_negsum.outputs.columns import Entry
from fairseq_negsum.text.turns import fold_spaces


def _json_lines(entries: Sequence[Entry]) -> Iterator[str]:
    return (visible(json.dumps(entry.result, ensure_ascii=False)) for entry in entries)


def _lines(entries: Sequence[Entry]) -> Iterator[str]:
    return (visible(results.line(entry.result)) for entry in entries)


def _markdown(entries: Sequence[Entry]) -> Iterator[str]:
    for number, (id_, _, result) in enumerate(entries):
        yield "\n" * bool(number) + f"# {_plain(id_)}"
        if text := result.get("summary"):
            yield f"\n{_plain(text)}"
        if "error" in result:
            yield f"\n**Failed:** {_plain(result['error'])}"
        elif "score" in result:
            yield f"\n**Check {result['score']:.2f}:** {_plain(results.doubts(result))}"
        if statements := results.statements(result):
            yield "\n## Evidence\n"
        for own in statements:
            yield f"- {_plain(own.text)} ({_plain(results.place(own))})"
            if own.quotes:
                yield from (f"  > {_plain(quote)}\n  >" for quote in own.quotes[:-1])
                yield f"  > {_plain(own.quotes[-1])}"
        for name, items in result.get("sections", {}).items():
            yield f"\n## {name.capitalize()}\n"
            yield from (f"- {_plain(str(Item(**item)))}" for item in items)


def _plain(text: str) -> str:
    return inert_markdown(visible(fold_spaces(text)))


WRITERS: dict[str, Callable[[Sequence[Entry]], Iterator[str]]] = {
    ".jsonl": _json_lines,
    ".md": _markdown,
    ".txt": _lines,
}
