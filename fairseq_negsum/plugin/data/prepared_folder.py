"""What the two kinds of prepared folder have in common."""

from pathlib import Path
from typing import Any

from fairseq.data.indexed_dataset import MMapIndexedDataset

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.manifest import checked_path, checksum, read_manifest


class PreparedFolder:
    def __init__(self, path: str | Path | None, kind: str, newest_version: int) -> None:
        if path is None:
            raise NegsumError(f"task.data is not set. Give the --out folder of `negsum prepare {kind}`")
        self.path = Path(path)
        self.manifest = read_manifest(self.path, kind, newest_version)
        self._checksums: dict[tuple[str, ...], int] = {}

    def file(self, name: str) -> Path:
        return checked_path(self.path, self.manifest, name)

    def split(self, split: str) -> dict[str, Any]:
        splits: dict[str, dict[str, Any]] = self.manifest["splits"]
        if split not in splits:
            raise NegsumError(
                f"{self.path}: there is no split {split!r}, only {', '.join(splits)}. "
                "Choose one with --gen-subset or --valid-subset"
            )
        return splits[split]

    def checksum(self, *names: str) -> int:
        if names not in self._checksums:
            self._checksums[names] = checksum(*map(self.file, names))
        return self._checksums[names]

    def binary(self, prefix: str) -> MMapIndexedDataset:
        self.file(f"{prefix}.idx")
        self.file(f"{prefix}.bin")
        return MMapIndexedDataset(str(self.path / prefix))
