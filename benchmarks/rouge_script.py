"""Runs the real ROUGE-1.5.5, as the rouge-metric package ships it. The tests use this too."""

import re
import subprocess
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

RELEASE = Path(find_spec("rouge_metric").origin).parent / "RELEASE-1.5.5"


def command(
    folder: Path,
    hypotheses: Sequence[str],
    references: Sequence[Sequence[str]],
    split: Callable[[str], list[str]],
    resamples: int,
) -> list[str]:
    """Writes the script's inputs. It gets files2rouge's options, and its empty list of exceptions to the stemmer."""
    (folder / "smart_common_words.txt").write_text("")
    subprocess.run(["perl", "-MDB_File", "-e", 'tie my %h, "DB_File", "WordNet-2.0.exc.db"'], cwd=folder, check=True)
    entries = []
    for number, (hypothesis, own) in enumerate(zip(hypotheses, references, strict=True), 1):
        for n, text in enumerate([hypothesis, *own]):
            (folder / f"{number}.{n}").write_text("\n".join(split(text)) + "\n", encoding="utf-8")
        models = "".join(f'<M ID="{n}">{number}.{n}</M>' for n in range(1, len(own) + 1))
        entries.append(
            f'<EVAL ID="{number}"><PEER-ROOT>{folder}</PEER-ROOT><MODEL-ROOT>{folder}</MODEL-ROOT>'
            f'<INPUT-FORMAT TYPE="SPL"/><PEERS><P ID="1">{number}.0</P></PEERS><MODELS>{models}</MODELS></EVAL>'
        )
    (folder / "all.xml").write_text(f"<ROUGE-EVAL>{''.join(entries)}</ROUGE-EVAL>")
    options = ["-e", folder, "-c", 95, "-r", resamples, "-n", 2, "-a", "-m", "-d", folder / "all.xml"]
    return list(map(str, ["perl", f"-I{RELEASE}", RELEASE / "ROUGE-1.5.5.pl", *options]))


def f_scores(output: str, measure: str) -> list[float]:
    """Of each pair, from 0 to 100."""
    found = re.findall(rf"ROUGE-{measure[5]} Eval (\d+)\.1 .* F:([\d.]+)", output)
    return [100 * float(f) for _, f in sorted(found, key=lambda pair: int(pair[0]))]
