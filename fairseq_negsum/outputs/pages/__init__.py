"""Self-contained HTML pages. Templates escape every value, and a page may load nothing."""

import re
import zlib
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.staging import staged_file
from fairseq_negsum.base.terminal import visible

_MARK = re.compile(rb'<meta name="generator" content="fairseq_negsum"(?: data-checksum="(\d*)")?>')


def require_page_path(out: Path, overwrite: bool = False) -> None:
    """Before the work, not after it. Only an earlier page of ours is replaced, and only if it was not edited."""
    try:
        if not out.exists() or (out.is_file() and (overwrite or not out.stat().st_size)):
            return
        with out.open("rb") as file:
            if (mark := _MARK.search(start := file.read(400))) is None:
                raise NegsumError(f"{out}: this is not a page that negsum wrote, so it is left as it is")
            # A page of release 0.1.0 has no checksum.
            if mark[1] and int(mark[1]) != zlib.crc32(start[: mark.start(1)] + start[mark.end(1) :] + file.read()):
                raise NegsumError(f"{out}: this page has been changed since it was written, so it is left as it is")
    except OSError as error:
        raise NegsumError(f"{out}: {error.strerror}") from error


def write_page(out: Path, template: str, *, overwrite: bool = False, **values: Any) -> None:
    import jinja2

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = visible(environment.get_template(template).render(values)).encode(errors="replace")
    require_page_path(out, overwrite)
    with staged_file(out) as partial:
        partial.write_bytes(page.replace(b'data-checksum=""', b'data-checksum="%d"' % zlib.crc32(page), 1))
