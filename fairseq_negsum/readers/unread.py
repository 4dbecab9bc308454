"""The prose that a record holds in fields that were not read."""

import re
from collections.abc import Iterator, Mapping, Sequence

from fairseq_negsum.readers.fields import HYPOTHESIS_FIELDS, SAID_FIELDS, SUMMARY_FIELDS
from fairseq_negsum.readers.markup import html_lines
from fairseq_negsum.readers.row import field_name, unserialized
from fairseq_negsum.text.words import WORD

_PROSE = re.compile(
    r"(?<!\S)(?:[^\W\d]\S{0,30}\s+){2}(?:[^\W\d]\S{0,30}[.!?](?!\S)|(?:\S{1,30}\s+){5}\S)|\w{4}[。！？]"
)
_NO_TALK = re.compile(  # Summaries, a recognizer's other spellings, and what a helpdesk says of its own settings.
    rf"(?:{'|'.join((*SUMMARY_FIELDS, *HYPOTHESIS_FIELDS))}|negsum_\w+|evidence|statements|sections|specific_query_list"
    r"|topic_list|(?:summary|reference)_?\d+)(?:\..*)?"
    r"|.*\.(?:lexical|itn|maskeditn|signature|(?:status|issuetype|priority|resolution|labels)\.description)"
)


def texts_by_path(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    """A path is the fields' names with dots between them, through any lists."""
    if isinstance(value := unserialized(value), str):
        yield path[1:], value
    elif isinstance(value, list):
        yield from (pair for item in value for pair in texts_by_path(item, path))
    elif isinstance(value, Mapping):
        yield from (pair for key, own in value.items() for pair in texts_by_path(own, f"{path}.{field_name(key)}"))


def unread_paths(cells: Sequence[Mapping[str, object]], read: Sequence[str], text: str) -> Iterator[str]:
    """Those with prose whose words `text` lacks. Where messages were `read`, what they lack was left out on purpose."""
    pairs = (it for row in cells for it in row.items() if not (isinstance(it[1], str) and field_name(it[0]) in read))
    rest = [{key: own} for key, own in pairs if not isinstance(own, str) or _PROSE.search(own)]
    paths: dict[str, list[str]] = {}
    for path, own in texts_by_path(rest):
        paths.setdefault(path, []).append(own)
    words: set[str] = set()

    def is_read(own: str) -> bool:
        words.update(() if words else WORD.findall(text.lower()))
        said = set(WORD.findall(own.lower())) - words and set(WORD.findall(html_lines(own).lower()))
        return len(said - words) < min(3, len(said) / 2 or 1)

    for path, found in paths.items():
        is_said = "." in path and path.rpartition(".")[2] in (*SAID_FIELDS, "value")
        if path in read or _NO_TALK.fullmatch(path) or (is_said and any(map(is_read, filter(WORD.search, found)))):
            continue
        yield from [path] * any(_PROSE.search(own) and not is_read(own) for own in found)
