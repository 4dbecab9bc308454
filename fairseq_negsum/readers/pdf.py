"""The text that a PDF shows, by PDFium."""

import logging
import threading
from contextlib import closing
from typing import IO

import pypdfium2 as pdfium
from pypdfium2 import raw

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.pdf.layout import pages_text
from fairseq_negsum.pdf.words import shown_words
from fairseq_negsum.readers import limits
from fairseq_negsum.readers.sources import reading

logger = logging.getLogger(__name__)

MOST_PAGES = 2000
_one_at_a_time = threading.Lock()  # PDFium is not thread-safe.


def pdf_text(file: IO[bytes], name: str) -> str:
    with _one_at_a_time, reading(name, "a PDF"):
        try:
            document = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            cause = "encrypted. Save a copy without its password" if is_locked else "damaged or cut short"
            raise NegsumError(f"{name}: this PDF is {cause}") from error
        with closing(document):
            if len(document) > MOST_PAGES:
                raise NegsumError(f"{name}: it has {len(document):,} pages, and the limit is {MOST_PAGES:,}. Split it")
            characters = 0
            for number, page in enumerate(document, 1):
                with closing(page):
                    characters += page.get_textpage().count_chars()
                limits.check_text(characters, f"{name}, up to page {number}")
            pages, unseen, are_scans = zip(*map(shown_words, document), strict=True)
    if not (text := pages_text(pages)) or all(are_scans):
        cause = "is a scan with no text. Run OCR on it first" if any(are_scans) else "shows no text that can be read"
        raise NegsumError(f"{name}: this PDF {cause}")
    for what, flags in (("a scan with no text", are_scans), ("hidden, slanted or unreadable text", unseen)):
        if numbers := [str(number) for number, flag in enumerate(flags, 1) if flag]:
            shown = ", ".join(numbers[:9]) + " and others" * (len(numbers) > 9)
            logger.warning("%s: %s is left out, on page %s", name, what, shown)
    return text
