"""Self-contained HTML pages. Templates escape every value, and a page may load nothing."""

from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.staging import staged_file

_MARK = b'<meta name="generator" content="fairseq_negsum">'


def require_page_path(out: Path) -> None:
    """Before the work, not after it. Only an earlier page of ours is replaced."""
    try:
        if out.exists():
            with out.open("rb") as file:
                if (start := file.read(400)) and _MARK not in start:
                    raise NegsumError(f"{out}: this is not a page that negsum wrote, so it is left as it is")
    except OSError as error:
        raise NegsumError(f"{out}: {error.strerror}") from error


def write_page(out: Path, template: str, **values: Any) -> None:
    import jinja2

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    with staged_file(out) as partial:
        partial.write_text(environment.get_template(template).render(values), encoding="utf-8", errors="replace")
