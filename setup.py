"""Adds the import hook's `.pth` file to ordinary and editable wheels. The rest is in pyproject.toml."""

import base64
import hashlib
import zipfile
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py
from setuptools.command.editable_wheel import editable_wheel

# Python reads .pth files in the order of their names, so this one follows `__editable__*.pth`,
# which makes the hook importable in an editable install.
PTH_NAME = "fairseq_negsum_hook.pth"
PTH_TEXT = b"import fairseq_negsum_hook\n"


class BuildWithHook(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            Path(self.build_lib, PTH_NAME).write_bytes(PTH_TEXT)


class EditableWithHook(editable_wheel):
    """setuptools has no way to put a file of one's own into an editable wheel, so repack it."""

    def run(self) -> None:
        super().run()
        for wheel in Path(self.dist_dir).glob("fairseq_negsum-*editable*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                files = {name: archive.read(name) for name in archive.namelist()}
            digest = base64.urlsafe_b64encode(hashlib.sha256(PTH_TEXT).digest()).decode().rstrip("=")
            record = next(name for name in files if name.endswith(".dist-info/RECORD"))
            files[record] += f"{PTH_NAME},sha256={digest},{len(PTH_TEXT)}\n".encode()
            files[PTH_NAME] = PTH_TEXT
            with zipfile.ZipFile(wheel, "w") as archive:
                for name, content in files.items():
                    archive.writestr(name, content)


setup(cmdclass={"build_py": BuildWithHook, "editable_wheel": EditableWithHook})
