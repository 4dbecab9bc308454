"""Slack's export: a conversation for each channel and day."""

import html
import json
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fairseq_negsum.readers.row import Row
from fairseq_negsum.readers.sources import check_zip, reading

_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_SAID = (None, "thread_broadcast", "bot_message", "me_message", "file_share")  # Other subtypes are notices.
_LINK = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")


def is_message(fields: Mapping[str, object]) -> bool:
    return fields.get("type") == "message" and re.fullmatch(r"\d{1,10}(?:\.\d+)?", str(fields.get("ts"))) is not None


def export_rows(path: Path) -> Iterator[Row]:
    """No row unless it is an export, zipped or unpacked."""
    is_zipped = path.suffix.lower() == ".zip" and path.is_file() and zipfile.is_zipfile(path)
    with reading(str(path), "a Slack export"):
        top: Any = zipfile.Path(path) if is_zipped else path
        roots = [top, *top.iterdir()] if is_zipped else [top]
        root = next((own for own in roots if (own / "users.json").exists() and (own / "channels.json").exists()), None)
        if root is None:
            return
        if is_zipped:
            check_zip(path, str(path))
        names = {user["id"]: _name(user) for user in json.loads((root / "users.json").read_bytes())}
    days = (day for channel in root.iterdir() if channel.is_dir() for day in channel.iterdir())
    for day in sorted((day for day in days if _DAY.fullmatch(day.name)), key=str):
        with reading(str(day), "JSON"):
            messages = json.loads(day.read_bytes())
        if (row := day_row(str(day), messages, names, f"{day.parent.name}/")).problem or row.fields["messages"]:
            yield row


def day_row(place: str, messages: Sequence[Any], users: Mapping[str, str], channel: str = "") -> Row:
    try:
        names = {own.get("user"): _name(own["user_profile"]) for own in messages if own.get("user_profile")} | {**users}
        turns = [
            {
                "speaker": names.get(own.get("user")) or own.get("username") or own.get("user"),
                "text": html.unescape(_LINK.sub(lambda link: names.get(link[2]) or link[3] or link[2], own["text"])),
                "time": f"{datetime.fromtimestamp(float(own['ts']), UTC):%Y-%m-%d %H:%M:%S}",
            }
            for own in sorted(messages, key=lambda own: float(own["ts"]))
            if own.get("subtype") in _SAID and own.get("text")
        ]
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        return Row.broken(place, "one of its Slack messages lacks a right 'ts', 'text' or 'user_profile'")
    return Row(place, {"id": channel + Path(place).stem, "messages": turns}, format="Slack")


def _name(user: Mapping[str, Any]) -> str:
    return str(user.get("real_name") or user.get("profile", {}).get("real_name") or user.get("name") or "")
