"""The release, and the versions of stored formats that it reads."""

from fairseq_negsum.base.errors import NegsumError

__version__ = "0.3.0"


def require_known_format(place: object, version: int, newest: int) -> None:
    if version > newest:
        raise NegsumError(
            f"{place}: format version {version} is newer than this fairseq_negsum ({__version__}) reads. Upgrade it"
        )
