"""CoreNLP's XML: sentences, and entities where it ran its coreference annotator."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.discourse.annotation import Layers
from fairseq_negsum.discourse.formats.alignment import Tokenized, runs
from fairseq_negsum.discourse.formats.xml_file import read_xml
from fairseq_negsum.text.turns import Span


def read_corenlp(path: Path) -> Iterator[Tokenized]:
    root = read_xml(path)
    words = [
        [token.findtext("word", "") for token in sentence.iter("token")]
        for sentence in root.iterfind(".//sentences/sentence")
    ]
    if not words or not all(words):
        raise NegsumError(f"{path}: this is not CoreNLP's XML, or it has a sentence without tokens")
    sentences = runs(list(map(len, words)))

    def span(mention: Element) -> Span:
        numbers = [mention.findtext(name, "").strip() for name in ("sentence", "start", "end")]
        if not all(number.isdecimal() and len(number) < 10 for number in numbers) or not 1 <= int(numbers[0]) <= len(
            words
        ):
            raise NegsumError(f"{path}: the mention {mention.findtext('text')!r} has no valid place")
        first = sentences[int(numbers[0]) - 1][0]
        return first + int(numbers[1]) - 1, first + int(numbers[2]) - 1

    chains = root.find(".//coreference")
    entities = None if chains is None else [list(map(span, chain.iter("mention"))) for chain in chains]
    yield Tokenized(str(path), [word for sentence in words for word in sentence], Layers(sentences, entities=entities))
