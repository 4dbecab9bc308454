"""The words that one page of a PDF shows. It is drawn, and a word counts only where its place has ink."""

import math
import re
from collections import Counter
from contextlib import closing
from ctypes import c_double, c_uint
from typing import Any

from pypdfium2 import raw

from fairseq_negsum.pdf.paragraphs import Run

_PIXELS, _LEAST_SIZE, _LEAST_CONTRAST = 1200, 2, 24  # On the longer side; in pixels; of 255.
_WORD = re.compile(r"[^\s\x02]+\x02?")  # PDFium's sign for a hyphen that ends a line.


def shown_words(page: Any) -> tuple[list[Run], bool, bool]:
    """Also whether any were left out, and whether it is a picture with next to none."""
    with closing(page):
        text, scale, runs = page.get_textpage(), _PIXELS / max(page.get_size()), []
        letters = [chr(min(raw.FPDFText_GetUnicode(text, n), 0x10FFFF)) for n in range(text.count_chars())]
        looks = {n: _look(text, n) for n, letter in enumerate(letters) if not letter.isspace()}
        boxes = (own.get_bounds() for own in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        is_picture = 2 * sum((x2 - x1) * (y2 - y1) for x1, y1, x2, y2 in boxes) > math.prod(page.get_size())
        is_ocr = is_picture and 2 * sum(is_painted for *_, is_painted in looks.values()) < len(looks)
        kept = {n: own for n, own in looks.items() if (own[2] or is_ocr) and own[1] * scale >= _LEAST_SIZE}
        upright = max(angles := Counter(own[0] for own in kept.values()), key=angles.__getitem__, default=0)
        read = "".join(own if n in kept and kept[n][0] == upright else " " for n, own in enumerate(letters))
        lost = sum(map(str.isalnum, letters)) - sum(map(str.isalnum, read))
        page.set_rotation(90 * round(upright / 90) % 360)
        with closing(page.render(scale, grayscale=True, draw_annots=False)) as bitmap:
            ink, to_pixels = bitmap.to_numpy(), bitmap.get_posconv(page).to_bitmap
            for word in _WORD.finditer(read):
                first, last = (text.get_charbox(n, loose=True) for n in (word.start(), word.end() - 1))
                left, *_, right = sorted(to_pixels(*own)[0] for own in (first[:2], first[2:], last[:2], last[2:]))
                raw.FPDFText_GetCharOrigin(text, word.start(), x := c_double(), y := c_double())
                base, size = to_pixels(x.value, y.value)[1], kept[word.start()][1] * scale
                place = ink[max(int(base - 0.6 * size), 0) : max(base + 1, 0), max(left, 0) : max(right, 0)]
                said = word[0].replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
                said = "".join(filter(str.isprintable, said))
                if said and place.size and place.max() - place.min() >= _LEAST_CONTRAST:
                    runs.append(Run(said, left, right, base, size))
                else:
                    lost += sum(map(str.isalnum, said)) if said else len(word[0]) - 1
        return runs, lost > 0, is_picture and len(runs) < 5


def _look(text: Any, index: int) -> tuple[int, float, bool]:
    """A character's angle to the nearest 15 degrees, its size, and whether it is painted."""
    raw.FPDFText_GetMatrix(text, index, matrix := raw.FS_MATRIX())
    raw.FPDFText_GetFillColor(text, index, c_uint(), c_uint(), c_uint(), opacity := c_uint())
    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, index))
    is_painted = (
        opacity.value > 0 if mode == raw.FPDF_TEXTRENDERMODE_FILL else mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE
    )
    size = abs(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
    return 15 * round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) % 360, size, is_painted
