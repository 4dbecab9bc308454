"""`manifest.json`, by which a prepared folder or a model folder describes itself."""

import json
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.version import __version__, require_known_format

MANIFEST_FILE = "manifest.json"
_FORMAT = "fairseq_negsum folder"
MODEL_KIND = "model"


def read_manifest(folder: Path, kind: str, newest_version: int) -> dict[str, Any]:
    path = folder / MANIFEST_FILE
    if not path.is_file():
        cause = f"there is no {MANIFEST_FILE} in it" if folder.is_dir() else "there is no such folder"
        command = "export" if kind == MODEL_KIND else f"prepare {kind}"
        raise NegsumError(f"{folder}: {cause}. Give the --out folder of `negsum {command}`")
    manifest = _parse(path)
    if manifest["kind"] != kind:
        raise NegsumError(f"{folder}: this is a folder of the kind {manifest['kind']!r}, where {kind!r} is needed")
    require_known_format(path, manifest["format_version"], newest_version)
    return manifest


def write_manifest(
    folder: Path, kind: str, version: int, content: dict[str, Any], edited: Collection[str] = ()
) -> None:
    """Also lists every other file's size and checksum, so that a cut copy and an edit are noticed.

    The files in `edited` hold somebody else's work, and get a checksum that never matches.
    """
    paths = {
        path.relative_to(folder).as_posix(): path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path != folder / MANIFEST_FILE
    }
    header = {"format": _FORMAT, "kind": kind, "format_version": version, "written_by": __version__}
    files = {
        "files": {name: path.stat().st_size for name, path in paths.items()},
        "checksums": {name: None if name in edited else checksum(path) for name, path in paths.items()},
    }
    (folder / MANIFEST_FILE).write_text(json.dumps(content | header | files, indent=1) + "\n", encoding="utf-8")


def checksum(*paths: Path) -> int:
    crc = 0
    for path in paths:
        with path.open("rb") as file:
            while chunk := file.read(2**24):
                crc = zlib.crc32(chunk, crc)
    return crc


def own_manifest(folder: Path, kind: str) -> dict[str, Any] | None:
    """None if the folder has no manifest of ours of this kind."""
    try:
        manifest = _parse(folder / MANIFEST_FILE)
    except NegsumError:
        return None
    return manifest if manifest["kind"] == kind else None


def is_edited(folder: Path, manifest: dict[str, Any], name: str) -> bool:
    """Release 0.1.0 stored no checksums. There, a file that is newer than its manifest has been edited."""
    status = (folder / name).stat()
    if status.st_size != manifest["files"][name]:
        return True
    if "checksums" in manifest:
        return bool(manifest["checksums"].get(name) != checksum(folder / name))
    return status.st_mtime > (folder / MANIFEST_FILE).stat().st_mtime


def checked_path(folder: Path, manifest: dict[str, Any], name: str) -> Path:
    path, size = folder / name, manifest["files"].get(name)
    if not path.is_file():
        raise NegsumError(f"{path}: the file is missing. Copy or write the folder again")
    if path.stat().st_size != size:
        raise NegsumError(
            f"{path}: it has {path.stat().st_size} bytes, but was written with {size}. Copy or write the folder again"
        )
    return path


def _parse(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise NegsumError(f"{path}: cannot be read ({error}). Copy or write the folder again") from error
    expected = {"format": str, "kind": str, "format_version": int, "files": dict}
    if (
        not isinstance(manifest, dict)
        or not all(isinstance(manifest.get(key), type_) for key, type_ in expected.items())
        or manifest["format"] != _FORMAT
    ):
        raise NegsumError(f"{path}: this is not a manifest that `negsum` wrote")
    return manifest
