import csv
import json
import random

import openpyxl
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from tests.support.documents import write_lines

QUALITY = {"gold": 0, "=fair": 1, "-poor": 2}


@pytest.fixture
def sheets(negsum, tmp_path):
    corpus = [{"id": f"d{n}", "dialogue": f"@Al: +{n}\nBo: é", "summary": f"gold {n}"} for n in range(30)]
    write_lines(tmp_path / "corpus.jsonl", corpus)
    for name, word in (("ours", "=fair"), ("theirs", "-poor")):
        (tmp_path / f"{name}.txt").write_text("".join(f"{word} {n}\n" for n in range(30)))

    def run(out, *flags):
        files = ("--references", tmp_path / "corpus.jsonl", tmp_path / "ours.txt", tmp_path / "theirs.txt")
        return negsum("study sheets --items 12 --raters 3", *files, "--out", tmp_path / out, *flags)

    return run


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_sheets_are_seeded_blind_shuffled_and_hold_no_formula(sheets, tmp_path):
    for out, seed in (("a", 0), ("b", 0), ("c", 1)):
        sheets(out, f"--seed {seed}").ok()
    first, again, other = (read(tmp_path / out / "sheets/rater-01.csv") for out in "abc")
    assert first == again == read(tmp_path / "a/sheets/rater-03.csv") != other
    cells = [cell for row in first for cell in row]
    assert not any(cell.startswith(("=", "+", "-", "@")) or "ours" in cell or "reference" in cell for cell in cells)
    assert len({tuple(row[3].split()[0] for row in first[n : n + 3]) for n in range(2, 38, 3)}) > 3
    assert "left as it is" in sheets("a").error()


def test_results_recover_the_ranks_and_agree_with_statsmodels(sheets, negsum, tmp_path):
    sheets("study").ok()
    chance, given = random.Random(0), {}
    for number, path in enumerate(sorted((tmp_path / "study/sheets").iterdir())):
        title, header, *rows = read(path)
        for row in rows:
            row[4] = 1 + (QUALITY[row[3].lstrip("'").split()[0]] if chance.random() < 0.7 else chance.randrange(3))
            given.setdefault(row[3], []).append(row[4])
        chance.shuffle(rows)
        if number:
            with path.open("w", encoding="cp1252", newline="") as file:
                csv.writer(file, delimiter=";").writerows([title, header, *rows])
        else:
            book = openpyxl.Workbook()
            for row in (title, header, *rows):
                book.active.append(row)
            book.save(path.with_suffix(".xlsx"))
            path.unlink()
    results = json.loads(
        negsum("study results --json --key", tmp_path / "study/key.json", tmp_path / "study/sheets").ok().output
    )
    ours = [rank for text, ranks in given.items() if "fair" in text for rank in ranks]
    assert results["shares"]["ours"] == pytest.approx([ours.count(rank) / 36 for rank in (1, 2, 3)])
    assert results["mean_ranks"]["reference"] < results["mean_ranks"]["ours"] == pytest.approx(sum(ours) / 36)
    assert results["kappa"] == pytest.approx(fleiss_kappa(aggregate_raters(list(given.values()))[0]))


def test_an_unfilled_sheet_is_named_with_its_line(sheets, negsum, tmp_path):
    sheets("study").ok()
    error = negsum("study results --key", tmp_path / "study/key.json", tmp_path / "study/sheets/rater-02.csv").error()
    assert "rater-02.csv, line 3: the rank is empty" in error


@pytest.mark.parametrize("release", ["this", "0.1.0"])
def test_another_studys_key_is_refused(sheets, negsum, tmp_path, release):
    for seed in (0, 1):
        sheets(f"study{seed}", f"--seed {seed}").ok()
        if release == "0.1.0":
            key = json.loads((path := tmp_path / f"study{seed}/key.json").read_bytes())
            path.write_text(json.dumps(key | {"items": [{"systems": item["systems"]} for item in key["items"]]}))
    title, header, *rows = read(tmp_path / "study0/sheets/rater-01.csv")
    with (tmp_path / "filled.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([title, header, *([*row[:4], 1] for row in rows)])
    negsum("study results", tmp_path / "filled.csv", "--key", tmp_path / "study0/key.json").ok()
    assert (
        "another study's"
        in negsum("study results", tmp_path / "filled.csv", "--key", tmp_path / "study1/key.json").error()
    )
