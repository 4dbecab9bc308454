"""A recording's transcript to a file that a person can correct."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.staging import staged_file
from fairseq_negsum.outputs.files import require_free
from fairseq_negsum.outputs.progress import Progress
from fairseq_negsum.readers.inputs import given_fields
from fairseq_negsum.readers.media import RECORDING
from fairseq_negsum.readers.records import read_records
from fairseq_negsum.text.webvtt import webvtt

logger = logging.getLogger(__name__)


def save_transcript(files: Sequence[str], out: Path, given: Mapping[str, Any], *, overwrite: bool) -> None:
    """`given` holds the flags for reading."""
    if len(files) > 1 or Path(files[0]).is_dir():
        raise NegsumError(f"--out {out}: it takes the transcript of one recording. Name a single file")
    require_free(out, [".vtt"], files, overwrite)
    with Progress(out.resolve(), "") as progress:
        records = list(read_records(files[0], given_fields(given, progress.kept)))
        if [record.format for record in records] != [RECORDING]:
            raise NegsumError(f"{files[0]}: this is no recording, and --out is for a recording's transcript")
        with staged_file(out.resolve(), only_writer=True, overwrite=overwrite) as partial:
            partial.write_text(webvtt(records[0].turns), encoding="utf-8")
        progress.forget()
    logger.info("Wrote %s", out)
