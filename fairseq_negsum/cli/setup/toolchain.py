"""Can fairseq be compiled here? Also a script, with no imports of ours, for `run/setup.sh`."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path


def toolchain_problem() -> str | None:
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    if version not in ("3.11", "3.12"):
        return f"fairseq is not known to work on Python {version}. Use Python 3.11 or 3.12."
    for variable, language, default in (("CXX", "C++", "c++"), ("CC", "C", "cc")):
        compiler = shlex.split(os.environ.get(variable) or sysconfig.get_config_var(variable) or default)[0]
        if shutil.which(compiler) is None:
            return (
                f"building fairseq needs a {language} compiler, and {compiler} was not found. Install one "
                f"(Debian and Ubuntu: apt install g++; Fedora: dnf install gcc-c++), or name it with {variable}=."
            )
    if not Path(sysconfig.get_path("include"), "Python.h").is_file():
        return (
            f"building fairseq needs Python's headers. Install them (Debian and Ubuntu: apt install "
            f"python{version}-dev; Fedora: dnf install python{version}-devel)."
        )
    return None


if __name__ == "__main__" and (problem := toolchain_problem()):
    print(problem)
    sys.exit(1)
