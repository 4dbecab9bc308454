"""`negsum study`."""

import argparse
from dataclasses import asdict
from pathlib import Path

from fairseq_negsum.base.errors import NegsumError
from fairseq_negsum.base.terminal import show
from fairseq_negsum.cli import arguments, evaluation


def add_command(commands: arguments.Commands) -> None:
    steps = arguments.new_group(commands, "study", "have people rank summaries blind", "STEP", "sheets")
    sheets = arguments.new_command(
        steps,
        "sheets",
        "draw a sample, and write a shuffled sheet for each rater, with the key apart",
        "negsum study sheets --references test.json BART=none.txt Ours=noun-drop.txt --out study",
        _run_sheets,
    )
    evaluation.add_systems(sheets, "")
    evaluation.add_files(sheets)
    sheets.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new folder")
    sheets.add_argument("--items", type=arguments.whole_number(1), metavar="N", help="default: 100, or all if fewer")
    sheets.add_argument("--raters", type=arguments.whole_number(1, 1000), default=10, metavar="N", help="default: 10")
    sheets.add_argument("--no-reference", action="store_true", help="the reference is not among the candidates")

    results = arguments.new_command(
        steps,
        "results",
        "read the filled sheets, and print the shares of each rank, mean ranks and Fleiss' kappa",
        "negsum study results --key study/key.json study/sheets/*.csv",
        _run_results,
    )
    results.add_argument("sheets", nargs="+", type=Path, metavar="SHEET", help="CSV or xlsx, or a folder of them")
    results.add_argument("--key", required=True, type=Path, metavar="FILE")
    arguments.add_encoding(results)
    results.add_argument("--json", action="store_true", help="print one JSON object")


def _run_sheets(args: argparse.Namespace) -> None:
    from fairseq_negsum.base.staging import staged_folder
    from fairseq_negsum.metrics.ranking_study import KEY_FILE, SHEETS, study_files

    files = evaluation.files(args)
    runs = files.systems(args.systems)
    systems = {name: own[0] for name, own in runs.items()}
    if not args.no_reference:
        systems["reference"] = [own[0] for own in files.references]
    items = args.items or min(100, len(files.ids))
    if files.sources is None:
        raise NegsumError("raters need the sources: give the corpus as --references, or as --sources")
    if (
        len(systems) < 2
        or any(len(own) > 1 for own in runs.values())
        or ("reference" in runs and not args.no_reference)
    ):
        raise NegsumError("a study needs two or more candidates of one file each, and 'reference' names the reference")
    if items > len(files.ids):
        raise NegsumError(f"--items {items}: {args.references[0]} has only {len(files.ids):,} examples")
    # The folder gets no manifest, so that filled sheets are never replaced.
    with staged_folder(args.out, "study") as folder:
        (folder / SHEETS).mkdir()
        for name, content in study_files(files.ids, files.sources, systems, items, args.raters, args.seed).items():
            (folder / name).write_bytes(content)
    show(f"Give each rater one file of {args.out / SHEETS}, and keep {args.out / KEY_FILE} from them")


def _run_results(args: argparse.Namespace) -> None:
    from fairseq_negsum.metrics.ranking_study import study_results
    from fairseq_negsum.metrics.tables import aligned

    sheets = [file for path in args.sheets for file in (sorted(path.glob("[!.~]*")) if path.is_dir() else [path])]
    if not sheets or len({sheet.resolve() for sheet in sheets}) < len(sheets):
        raise NegsumError(f"{args.sheets[0]}: give one or more sheets, each of them once")
    results = study_results(args.key, sheets, args.encoding)
    if args.json:
        arguments.print_json(asdict(results))
        return
    table = [["system", *(f"rank {n}" for n in range(1, len(results.shares) + 1)), "mean rank"]]
    table += [[name, *(f"{x:.2f}" for x in (*own, results.mean_ranks[name]))] for name, own in results.shares.items()]
    kappa = "undefined" if results.kappa is None else f"{results.kappa:.3f}"
    show(f"{aligned(table)}\n\nraters: {results.raters}, items: {results.items}, Fleiss' kappa: {kappa}")
