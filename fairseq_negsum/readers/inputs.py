"""What a command or a Python caller names as its inputs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, TypedDict

from fairseq_negsum.base.devices import Hardware
from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.records import try_records
from fairseq_negsum.speech.settings import Keep, Speech
from fairseq_negsum.text.records import Failure, Record

PathName = str | os.PathLike[str]


class ReadArguments(TypedDict, total=False):
    """The flags of these names. `kind` goes with them."""

    text_field: str | None
    summary_field: str | None
    id_field: str | None
    speaker_field: str | None
    turn_separator: str | None
    encoding: str | None
    whisper: str | None
    spoken_language: str | None
    limit: int | None


def path_names(source: PathName | Iterable[PathName]) -> list[str]:
    return [os.fspath(own) for own in ([source] if isinstance(source, str | os.PathLike) else source)]


def given_fields(given: Mapping[str, Any], keep: Keep = Speech.keep) -> Fields:
    text, summary, id_, speaker = (given.get(f"{name}_field") for name in ("text", "summary", "id", "speaker"))
    try:
        "a".encode(given.get("encoding") or "utf-8")
    except LookupError:
        raise NegsumError(f"there is no encoding {given['encoding']!r}") from None
    hardware = Hardware(given.get("device"), given.get("threads"))
    speech = Speech(given.get("whisper"), given.get("spoken_language"), hardware, keep)
    separator, encoding, kind = map(given.get, ("turn_separator", "encoding", "kind"))
    return Fields(text, summary, id_, speaker, separator, encoding, kind, speech=speech)


def read_inputs(files: Iterable[str], fields: Fields, limit: int | None = None) -> Iterator[Record | Failure]:
    each = (try_records(file, fields, prefer=fields.kind or "dialogue") for file in files)
    return islice(chain.from_iterable(each), limit)
