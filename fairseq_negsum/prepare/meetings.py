"""`negsum prepare meetings`: a folder of documents, whose labels are people's and not an oracle's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.manifest import write_manifest
from fairseq_negsum.base.staging import staged_folder
from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.inference.minutes.cleaning import cleaned
from fairseq_negsum.inference.minutes.line_graph import line_graph
from fairseq_negsum.plugin.data.document_folder import FORMAT_VERSION, KIND
from fairseq_negsum.prepare.document_blocks import Built
from fairseq_negsum.prepare.document_splits import write_split
from fairseq_negsum.prepare.labelled_meetings import LabelledMeeting, read_meetings
from fairseq_negsum.prepare.overlap import Overlap
from fairseq_negsum.text.lines import source_lines
from fairseq_negsum.text.transcript import Transcript


def prepare_meetings(paths: Mapping[str, Sequence[str]], encoder: EncoderSpec, out: Path) -> dict[str, Any]:
    """Returns the manifest's content."""
    splits = {split: [meeting for path in own for meeting in read_meetings(path)] for split, own in paths.items()}
    overlap = Overlap()
    for split, meetings in splits.items():
        if not meetings:
            raise NegsumError(f"{paths[split][0]}: there is no meeting in it")
        for meeting in meetings:
            overlap.add(split, meeting.record.id, meeting.record.text)
    left_out = {"train": overlap.settle(keep=False)}
    with staged_folder(out, KIND) as folder:
        encoder.save(folder)
        manifest: dict[str, Any] = {"encoder": encoder.name, "sections": True, "splits": {}}
        for split, meetings in splits.items():
            blocks = ([_built(meeting, encoder)] for meeting in meetings)
            manifest["splits"][split] = write_split(folder, split, blocks, len(meetings), True, left_out.get(split, ()))
        write_manifest(folder, KIND, FORMAT_VERSION, manifest)
    return manifest


def _built(meeting: LabelledMeeting, encoder: EncoderSpec) -> Built:
    record = meeting.record
    if not (lines := cleaned(source_lines(record, "dialogue"))):
        return Built(record, "nothing is said", False, False)
    transcript, (text, graph) = Transcript.of(record.text, record.turns), line_graph(lines, encoder)

    def holding(turns: set[int]) -> list[int]:
        return [number for number, line in enumerate(lines) if not turns.isdisjoint(transcript.turns_in(line.span))]

    graph = replace(graph, oracle_edus=np.array(holding(meeting.extract), np.int64))
    sections = {name: holding(turns) for name, turns in meeting.sections.items()}
    return Built(replace(record, text=text), graph, False, False, sections)
