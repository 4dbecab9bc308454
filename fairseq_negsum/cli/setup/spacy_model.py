"""Installs spaCy's English model: by spaCy's own download, or else the same model from conda-forge."""

import logging
import shutil
import tempfile
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.requirements import SPACY_MODEL
from fairseq_negsum.cli.setup.pip import pip_install, run_python

logger = logging.getLogger(__name__)

_VERSION = "3.8.0"
_CONDA_FILE = f"noarch/spacy-model-{SPACY_MODEL}-{_VERSION}-pyhd8ed1ab_0.conda"
_CONDA_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
_CONDA_CLIENT = "py-rattler==0.30.0"  # The conda project's own library, so that no conda need be installed.
_FETCH = """
import asyncio, sys
client, file, folder, sha256 = sys.argv[1:]
sys.path.insert(0, client)
import rattler
from rattler.package_streaming import download_and_extract
url = rattler.Channel("conda-forge").base_url + file
digest, _ = asyncio.run(download_and_extract(rattler.Client(), url, folder))
sys.exit(None if digest.hex() == sha256 else f"{url} does not have the expected SHA-256")
"""


def install() -> None:
    logger.info("Downloading spaCy's model %s", SPACY_MODEL)
    try:
        download = ["-m", "spacy", "download", "--direct", f"{SPACY_MODEL}-{_VERSION}", "--retries", "1"]
        run_python("spaCy's download", *download, "--timeout", "20")
    except NegsumError:
        logger.info("spaCy's own download failed, so taking the same model from conda-forge")
        try:
            _install_from_conda_forge()
        except NegsumError as error:
            raise NegsumError(
                f"{SPACY_MODEL} {_VERSION} could not be fetched from spaCy or from conda-forge. Copy its wheel "
                f"to this machine, `pip install` it, and run `negsum setup` again. {error}"
            ) from error


def _install_from_conda_forge() -> None:
    """The conda package is an unpacked wheel. Packed again, it is installed and removed by pip."""
    with tempfile.TemporaryDirectory() as name:
        client, package = Path(name, "client"), Path(name, "package")
        pip_install("--no-deps", "--target", str(client), _CONDA_CLIENT)
        run_python("The download from conda-forge", "-c", _FETCH, str(client), _CONDA_FILE, str(package), _CONDA_SHA256)
        contents = package / "site-packages"
        for record_of_an_install in ("INSTALLER", "REQUESTED", "direct_url.json"):
            (contents / f"{SPACY_MODEL}-{_VERSION}.dist-info" / record_of_an_install).unlink(missing_ok=True)
        archive = Path(shutil.make_archive(str(Path(name, "model")), "zip", contents))
        pip_install("--no-deps", str(archive.rename(Path(name, f"{SPACY_MODEL}-{_VERSION}-py3-none-any.whl"))))
