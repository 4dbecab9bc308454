"""Who wrote each message of a ticket: the customer, an agent, or an agent in a note that the customer never saw."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fairseq_negsum.readers.fields import AUTHOR_FIELDS, SPEAKER_FIELDS
from fairseq_negsum.readers.row import field_names, named
from fairseq_negsum.readers.tables import cell_text
from fairseq_negsum.text.turns import fold_spaces

REQUESTERS = {"requester", "requester_id", "reporter", "caller", "caller_id", "customer", "primary_customer"}
_ASSIGNEES = {"assignee", "assigned_to", "responder"}
AUTHORS = ("author", "created_by", "commenter", *AUTHOR_FIELDS[1:], *SPEAKER_FIELDS, "from_email")
# A field with its value, where true is 1 and false 0.
_NOTE = re.compile(
    r"(?:is_)?(?:private\w*|internal|confidential|work_note)=1|\w*(?:public|published)=0|(?:part_)?type=note"
)
_SIDE = re.compile(
    r"(in(?:coming|bound)=1|from_agent=0|direction=in\w*)|in(?:coming|bound)=0|from_agent=1|direction=out\w*"
)
MARKS = {"public", "is_public", "private", "is_private", "internal", "is_internal", "incoming", "inbound", "from_agent",
         "direction"}  # fmt: skip
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_ROLES = dict.fromkeys(("customer", "end-user", "end_user", "lead", "contact"), "customer")
_ROLES |= dict.fromkeys(("agent", "admin", "team", "bot"), "agent")
_ID = re.compile(r"\d+|(?:qm:|ug:)?[\da-f:-]{20,}|JIRAUSER\d+")


class _Person(NamedTuple):
    name: str
    keys: frozenset[str]
    """By these, "petra.voss" is "Petra Voss"."""
    role: str


def has_sides(messages: Sequence[Mapping[str, Any]]) -> bool:
    """A direction that never changes is that of a whole call."""
    marks = messages[0].keys() & MARKS
    return len({str(own.get("direction")) for own in messages}) > 1 if marks == {"direction"} else bool(marks)


def _person(value: object, id_: object = None, role: object = None) -> _Person:
    own = named(value) or {"name": value}
    own["full"] = " ".join(str(own.get(key) or own.get(f"{key}_name") or "") for key in ("first", "last"))
    keys = ("login", "display_name", "display_value", "name", "full", "username", "email")
    found = (*map(own.get, (*keys, "id", "account_id", "value")), id_)
    known = [fold_spaces(cell_text(it)) for it in found if it and isinstance(it, str | int | float)]
    name = next((it for it in known if it and not _ID.fullmatch(it)), "")
    role = next(filter(None, (*map(own.get, ("role", "type", "account_type")), role)), "")
    role = name.lower() if name.lower() in ("customer", "agent") else role
    return _Person(name, frozenset(filter(None, (re.sub(r"[\W_]", "", it).lower() for it in known))), str(role))


def labels(messages: Sequence[Mapping[str, Any]], ticket: Mapping[str, Any], speaker: str | None) -> list[str | None]:
    """Such as "Dana (agent, private note)". Where nothing tells the sides apart, as in an issue, they are mere names.

    The first is None for an opening message that names no author, and belongs to the next.
    """
    bases = sorted({name.removesuffix("_id") for name in ticket.keys() & (REQUESTERS | _ASSIGNEES)})
    listed = {name: _person(ticket.get(name) or ticket.get(f"{name}_id"), ticket.get(f"{name}_id")) for name in bases}
    requester = next((own for name, own in listed.items() if name in REQUESTERS and own.keys), None)
    users = map(_person, ticket["users"] if isinstance(ticket.get("users"), list) else ())
    known = {key: own for own in (*listed.values(), *users) if own.name for key in own.keys}
    people, notes, sides = list[_Person](), list[bool](), list[str | None]()
    for own in messages:
        author = next(filter(None, map(own.get, field_names(speaker, AUTHORS))), None)
        who = _person(author, own.get("author_id") or own.get("user_id"), own.get("author_type") or own.get("role"))
        who = requester if own.get("opens") and requester else who
        same = next((known[key] for key in sorted(who.keys) if key in known), who)
        people.append(_Person(same.name, who.keys | same.keys, same.role if same.role in _ROLES else who.role))
        marks = [f"{key}={_TRUTH.get(str(it).lower(), it)}".lower() for key, it in own.items() if len(str(it)) < 10]
        notes.append(any(map(_NOTE.fullmatch, marks)) or bool(own.get("visibility") and "updateauthor" in own))
        side = next(filter(None, map(_SIDE.fullmatch, marks)), None)
        sides.append(side and ("customer" if side[1] else "agent"))
    # A "user" is a customer for Intercom, and an agent for Help Scout.
    roles = _ROLES | {"user": "agent" if requester or any(own.role == "customer" for own in people) else "customer"}
    agents = {key for own, is_note in zip(people, notes, strict=True) if is_note for key in own.keys}
    agents |= {key for name, own in listed.items() if name in _ASSIGNEES for key in own.keys}
    others = list(dict.fromkeys(own.keys for own in people if own.keys and not own.keys & agents))
    is_helpdesk = requester or any(sides) or any(own.keys() & {"public", "is_public", "work_note"} for own in messages)
    is_first = not (any(sides) or any(own.keys() & {"opens", "work_note"} for own in messages))
    is_sure = is_first or (agents and len(others) == 1)
    customer = requester.keys if requester else others[0] if others and is_sure else None
    found: list[str | None] = []
    for own, who, is_note, side_ in zip(messages, people, notes, sides, strict=True):
        role = roles.get(who.role)
        if is_helpdesk or role:
            is_customer = own.get("opens") or (customer and who.keys & customer)
            by_others = "agent" if who.keys & agents or (customer and who.keys) else None
            role = "agent" if is_note else role or ("customer" if is_customer else side_ or by_others)
        name = "" if role and who.name.lower() == role else who.name
        note = ", ".join(filter(None, (name and role, "private note" * is_note)))
        unknown = f"User {min(who.keys)}" if who.keys else str(own.get("column", "Author"))
        name = name or (role or "").title() or unknown
        found.append(name + f" ({note})" * bool(note))
    is_lone = found[1:] and messages[0].get("opens") and not people[0].keys and str(found[1]).endswith("(customer)")
    return [None, *found[1:]] if is_lone else found
