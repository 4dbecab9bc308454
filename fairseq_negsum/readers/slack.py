"""Slack's export: a conversation for each channel and day."""

import html
import json
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unicodedata import normalize

from fairseq_negsum.readers.left_out import DELETED, LeftOut
from fairseq_negsum.readers.row import Row
from fairseq_negsum.readers.sources import check_zip, reading
from fairseq_negsum.text.turns import FORWARDED

_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_SAID = (None, "thread_broadcast", "bot_message", "me_message", "file_share")  # Other subtypes are notices.
_PRIVATE = ("groups.json", "dms.json", "mpims.json")
_LINK = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")


def is_message(fields: Mapping[str, object]) -> bool:
    return fields.get("type") == "message" and re.fullmatch(r"\d{1,10}(?:\.\d+)?", str(fields.get("ts"))) is not None


def export_rows(path: Path, left_out: LeftOut) -> Iterator[Row] | None:
    """Of its public channels, unless it has only private ones. None unless it is an export, zipped or unpacked."""
    is_zipped = path.suffix.lower() == ".zip" and path.is_file() and zipfile.is_zipfile(path)
    with reading(str(path), "a Slack export"):
        top: Any = zipfile.Path(path) if is_zipped else path
        roots = [top, *top.iterdir()] if is_zipped else [top]
        lists = ((own, own / name) for own in roots for name in ("users.json", "org_users.json"))
        root, users = next((own for own in lists if own[1].exists() and _has_channels(own[0])), (None, None))
        if root is None:
            return None
        if is_zipped:
            check_zip(path, str(path))
        days = [day for own in root.iterdir() if own.is_dir() for day in own.iterdir() if _DAY.fullmatch(day.name)]
        if not days:
            return None
        names = {own.get("id"): _name(own) for own in (*_listed(root / "channels.json"), *_listed(users))}
        if any(_listed(root / name) for name in _PRIVATE):
            public = {normalize("NFC", own["name"]) for own in _listed(root / "channels.json")}
            private = {day.parent.name for day in days if public and normalize("NFC", day.parent.name) not in public}
            left_out.add("private conversation", len(private))
            days = [day for day in days if day.parent.name not in private]
    return _day_rows(sorted(days, key=str), names, left_out)


def _has_channels(root: Any) -> bool:
    return any((root / name).exists() for name in ("channels.json", *_PRIVATE))


def _listed(file: Any) -> Any:
    return json.loads(file.read_bytes()) if file.exists() else []


def _day_rows(days: Sequence[Any], names: Mapping[str, str], left_out: LeftOut) -> Iterator[Row]:
    for day in days:
        with reading(str(day), "JSON"):
            messages = _listed(day)
        row = day_row(str(day), messages, names, left_out, f"{day.parent.name}/")
        if row.problem or row.fields["messages"]:
            yield row


def day_row(place: str, messages: Sequence[Any], users: Mapping[str, str], left_out: LeftOut, channel: str = "") -> Row:
    try:
        names = {own.get("user"): _name(own["user_profile"]) for own in messages if own.get("user_profile")} | {**users}
        names |= {own.get("bot_id"): _name(own["bot_profile"]) for own in messages if own.get("bot_profile")}
        turns = [
            {"speaker": who, "text": html.unescape(_LINK.sub(partial(_linked, names), text)), "time": float(own["ts"])}
            for own in sorted(messages, key=lambda own: float(own["ts"]))
            for who, said in (_parts(own, names) if own.get("subtype") in _SAID else ())
            if (text := left_out.unstruck(said).strip())
        ]
        left_out.add(DELETED, sum(own.get("subtype") in ("tombstone", "message_deleted") for own in messages))
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        return Row.broken(place, "one of its Slack messages lacks a right 'ts', 'text' or 'user_profile'")
    return Row(place, {"id": channel + Path(place).stem, "messages": turns}, format="Slack")


def _parts(message: Any, names: Mapping[Any, str]) -> Iterator[tuple[str, str]]:
    """Its speaker and text, and those of what it shares. A link's preview is nobody's words."""
    user, bot = message.get("user"), message.get("bot_id")
    speaker = names.get(user) or message.get("username") or (bot and names.get(bot)) or user or bot
    yield speaker, message.get("text") or ""
    for own in message.get("attachments") or ():
        if (is_shared := own.get("is_share") or own.get("is_msg_unfurl")) or not own.get("from_url"):
            text = "\n".join(filter(None, map(own.get, ("pretext", "title", "text")))) or own.get("fallback") or ""
            yield FORWARDED.format(own.get("author_name") or "Someone", speaker) if is_shared else speaker, text


def _linked(names: Mapping[Any, str], link: re.Match[str]) -> str:
    return names.get(link[2]) or link[3] or ("the group" if link[2].startswith("subteam^") else link[2])


def _name(user: Mapping[str, Any]) -> str:
    return str(user.get("real_name") or user.get("profile", {}).get("real_name") or user.get("name") or "")
