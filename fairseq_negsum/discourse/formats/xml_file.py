"""Reads XML without expanding entities or fetching anything."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from fairseq_negsum.base.errors import NegsumError


def read_xml(path: Path) -> Element:
    try:
        root: Element = ElementTree.fromstring(path.read_bytes())
    except OSError as error:
        raise NegsumError(f"{path}: {error.strerror}") from error
    except (ParseError, ValueError, LookupError) as error:
        raise NegsumError(f"{path}: not valid XML ({error})") from error
    return root
