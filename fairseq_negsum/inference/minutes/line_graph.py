"""The extractor's graph for a meeting, which needs no parser.

Lines stand for EDUs, a speaker's run of lines for a sentence, and speakers for entities. Each line depends on the one
before it, so that a proposal hears its answer.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, groupby

from fairseq_negsum.base.workers import chunked
from fairseq_negsum.discourse.annotation import Annotation
from fairseq_negsum.extractor.encoder_spec import EncoderSpec
from fairseq_negsum.extractor.graph import Graph, build_graph
from fairseq_negsum.text.lines import Line
from fairseq_negsum.text.turns import Span

_LONGEST_RUN = 4


def line_graph(lines: Sequence[Line], encoder: EncoderSpec) -> tuple[str, Graph]:
    """With the text that its offsets refer to. That has no names, so a speaker's label teaches nothing."""
    ends = accumulate(len(line.text) + 1 for line in lines)
    spans = [(end - 1 - len(line.text), end - 1) for line, end in zip(lines, ends, strict=True)]
    runs, speakers = [], defaultdict[str, list[Span]](list)
    for speaker, numbers in groupby(range(len(lines)), lambda number: lines[number].speaker):
        for run in chunked(numbers, _LONGEST_RUN):
            runs.append((spans[run[0]][0], spans[run[-1]][1]))
            speakers[speaker] += spans[run[0] : run[-1] + 1]
    text, heads = " ".join(line.text for line in lines), [None, *range(len(lines) - 1)]
    return text, build_graph(text, Annotation(runs, spans, heads, list(speakers.values()), []), encoder)
