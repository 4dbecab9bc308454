"""No command lets users' text act on the terminal."""

import json
import re

import pytest

from tests.support.commands import CASES

FILE = CASES / "escapes.json"


@pytest.mark.parametrize("command", ["lead", "negatives", "negatives --json", "annotate --workers 1", "summarize"])
def test_control_characters_are_spelled_out(command, negsum, trained_extractor):
    model = ("--max-words 99 --model", trained_extractor / "model") if command == "summarize" else ()
    result = negsum(command, FILE, *model).ok()
    assert "\\u001b" in result.printed and not re.search(
        r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", result.printed + result.messages
    )


def test_json_still_holds_them_and_errors_do_not(negsum, tmp_path):
    (tmp_path / "a.txt").write_text("Al: \x9b2J \x7f \x1b[2J", encoding="utf-8")
    printed = negsum("lead --json", tmp_path / "a.txt").ok().output
    assert printed.isascii() and json.loads(printed)["summary"] == "Al: \x9b2J \x7f \x1b[2J"
    assert "\\u001b[2J: No such file" in negsum("lead", tmp_path / "\x1b[2J").error()
