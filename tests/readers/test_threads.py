"""An opening message and its replies, as helpdesks and trackers export them. The samples follow their references."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.readers.fields import Fields
from fairseq_negsum.readers.records import read_records, try_records
from fairseq_negsum.text.records import Record

ASK, NOTE, ANSWER, THANKS = "My kettle leaks at the base.", "That batch is faulty.", "We will send a new one.", "Fine."
SAID = [ASK, NOTE, ANSWER, THANKS]
NAMED = ["Ida Holm (customer)", "Sam Roe (agent, private note)", "Sam Roe (agent)", "Ida Holm (customer)"]
NAMELESS = ["Customer", "Agent (private note)", "Agent", "Customer"]
IDA, SAM = {"id": 11, "name": "Ida Holm"}, {"id": 22, "name": "Sam Roe"}
ACCOUNTS = {11: "712020:0b1c2d3e-aaaa-bbbb-cccc-0123456789ab", 22: "5b10ac8d82e05b22cc7d4ef5"}


def each(make, start=0):
    """From the text, the author, whether it is private, and the time."""
    return [make(text, (IDA, SAM, SAM, IDA)[n], n == 1, f"2025-03-0{n + 1}T09:00:00Z") for n, text in enumerate(SAID)][
        start:
    ]


def adf(text):
    return {
        "type": "doc",
        "version": 1,
        "content": [{"type": "paragraph", "content": [{"type": "text", "text": text}]}],
    }


def jira(body):
    def user(who):
        return {"accountId": ACCOUNTS[who["id"]], "displayName": who["name"], "accountType": "atlassian"}

    comments = each(
        lambda text, who, private, at: {
            "author": user(who),
            "updateAuthor": user(who),
            "body": body(text),
            "jsdPublic": not private,
            "created": at.replace("Z", ".000+0100"),
        },
        1,
    )
    status = {"name": "Done", "description": "Work has finished on the issue."}
    fields = {
        "summary": "Leak",
        "description": body(ASK),
        "reporter": user(IDA),
        "assignee": None,
        "status": status,
        "comment": {"comments": comments, "total": 3},
    }
    return {"id": "10001", "key": "7", "fields": fields}


def journal(start=0, keep=(True, False)):
    entries = each(
        lambda text, who, private, at: (
            f"{at[:10]} 09:00:00 - {who['name']} ({'Work notes' if private else 'Additional comments'})\n{text}\n\n"
            * (private in keep)
        ),
        start,
    )
    return "".join(entries[::-1])


def intercom(text, who, private, at):
    return {
        "part_type": "note" if private else "comment",
        "body": f"<p>{text}</p>",
        "created_at": 1740000000 + int(at[9]),
        "author": who | {"type": "user" if who is IDA else "admin"},
    }


def scout(text, who, private, at):
    first, last = who["name"].split()
    return {
        "type": "note" if private else "customer" if who is IDA else "message",
        "state": "published",
        "body": f"{text}<br>",
        "createdAt": at,
        "createdBy": {"id": who["id"], "type": "customer" if who is IDA else "user", "first": first, "last": last},
    }


ZENDESK = each(
    lambda text, who, private, at: {
        "author_id": who["id"],
        "body": text,
        "html_body": f"<p>{text}</p>",
        "public": not private,
        "created_at": at,
    }
)
FRESHDESK = each(
    lambda text, who, private, at: {
        "ticket_id": 7,
        "user_id": who["id"],
        "body": f"<div>{text}</div>",
        "body_text": text,
        "incoming": who is IDA,
        "private": private,
        "created_at": at,
    }
)
GITLAB = each(
    lambda text, who, private, at: {
        "body": text,
        "author": who | {"username": "x"},
        "internal": private,
        "system": False,
        "created_at": at,
    },
    1,
)
PLAIN = ["Ida Holm", "Sam Roe", "Sam Roe", "Ida Holm"]
TICKETS = {
    "jira 2": (jira(str), NAMED),
    "jira 3, searched": ({"total": 1, "issues": [jira(adf)]}, NAMED),
    "zendesk, sideloaded": ({"ticket": {"id": 7, "description": ASK, "requester_id": 11}, "comments": ZENDESK[::-1], "users": [IDA | {"role": "end-user"}, SAM | {"role": "admin"}]}, NAMED),
    "zendesk, ids": ({"tickets": [{"id": 7, "description": ASK, "requester_id": 11, "assignee_id": 22, "comments": ZENDESK}]}, NAMELESS),
    "freshdesk": ({"id": 7, "source": 2, "requester_id": 11, "description": f"<div>{ASK}</div>", "description_text": ASK, "conversations": FRESHDESK[1:]}, NAMELESS),
    "freshdesk, replies": (FRESHDESK, NAMELESS),
    "intercom": ({"id": "7", "source": each(intercom)[0], "conversation_parts": {"conversation_parts": each(intercom, 1)}}, NAMED),
    "help scout": ({"id": 99, "number": 7, "threads": 4, "preview": ASK, "primaryCustomer": {"id": 11, "type": "customer"}, "_embedded": {"threads": [{"type": "lineitem", "createdAt": "2025-03-09T09:00:00Z"}, *each(scout)[::-1]]}}, NAMED),
    "servicenow": ({"result": [{"number": "7", "caller_id": {"display_value": "Ida Holm", "link": "x"}, "description": ASK, "comments": journal(1, [False]), "work_notes": journal(1, [True]), "comments_and_work_notes": journal(1)}]}, NAMED),
    "servicenow, one": ({"result": {"number": "7", "caller_id": "Ida Holm", "short_description": ASK, "description": "", "comments_and_work_notes": journal(1)}}, NAMED),
    "gorgias": ({"id": 7, "messages": each(lambda text, who, private, at: {"public": not private, "from_agent": who is SAM, "sender": who, "body_text": text, "created_datetime": at})}, NAMED),
    "gitlab": ({"id": 99, "iid": 7, "description": ASK, "author": IDA, "discussions": [{"notes": GITLAB[:2]}, {"notes": [{"body": "closed", "system": True, "author": SAM}, GITLAB[2]]}]}, ["Ida Holm", "Sam Roe (private note)", *PLAIN[2:]]),
    "github, graphql": ([{"number": 7, "body": f"<!-- Describe it. -->\n{ASK}", "author": {"login": "Ida Holm"}, "comments": {"nodes": each(lambda text, who, _, at: {"author": {"login": who["name"]}, "body": text, "createdAt": at}, 1)}}], PLAIN),
    "github, rest": ({"id": 99, "number": 7, "body": ASK, "user": {"login": "Ida Holm", "type": "User"}, "comments": each(lambda text, who, _, at: {"user": {"login": who["name"], "type": "User"}, "body": text, "created_at": at}, 1)}, PLAIN),
    "any name": ({"id": 7, "description": ASK, "customer": "Ida Holm", "history": each(lambda text, who, private, at: {"author": who["name"], "message": f"{text}", "isInternal": private, "date": at}, 1)}, NAMED),
    "redmine": ({"issue": {"id": 7, "author": IDA, "description": ASK, "journals": each(lambda text, who, private, at: {"user": who, "notes": text, "private_notes": private, "created_on": at}, 1)}}, ["Ida Holm", "Sam Roe (private note)", *PLAIN[2:]]),
}  # fmt: skip
TABLES = {
    "jira cloud": ([["Summary", "Issue key", "Issue id", "Assignee", "Assignee Id", "Reporter", "Reporter Id", "Description", "Comment", "Comment", "Comment", "Comment"], ["Leak", "7", "1", "Sam Roe", ACCOUNTS[22], "Ida Holm", ACCOUNTS[11], ASK, *each(lambda text, who, private, at: f"0{at[9]}/Mar/25 9:00 AM;{ACCOUNTS[who['id']]};{text}", 1), ""]], [NAMED[0], NAMED[2], *NAMED[2:]]),
    "servicenow": ([["Number", "Caller", "Description", "Additional comments", "Work notes"], ["7", "Ida Holm", ASK, journal(1, [False]), journal(1, [True]).replace("\n", "\r\n")]], NAMED),
    "a journal alone": ([["Number", "Short description", "Caller", "Comments and Work notes"], ["7", ASK, "Ida Holm", journal(1)]], NAMED),
    "a row a comment": ([["ticket_id", "author", "public", "created_at", "body"], *each(lambda text, who, private, at: [7, who["name"], str(not private).upper(), at, text])], NAMED),
    "a direction": ([["conversation_id", "author_id", "inbound", "private", "text"], *each(lambda text, who, private, _: [7, who["id"], who is IDA, private, text])], NAMELESS),
    "a list in a cell": ([["id", "requester_id", "description", "comments"], [7, 11, ASK, json.dumps(ZENDESK)]], NAMELESS),
}  # fmt: skip


def saved(folder, content):
    if isinstance(content, list) and isinstance(content[0], list):
        with (path := folder / "a.csv").open("w", newline="") as file:
            csv.writer(file).writerows(content)
    else:
        (path := folder / "a.json").write_text(json.dumps(content))
    return str(path)


def said(folder, content, **fields):
    (record,) = read_records(saved(folder, content), Fields(**fields))
    return list(map(str, record.turns))


@pytest.mark.parametrize(("content", "labels"), [*TICKETS.values(), *TABLES.values()], ids=[*TICKETS, *TABLES])
def test_a_ticket_is_one_conversation_beside_its_row(tmp_path, caplog, content, labels):
    (record,) = read_records(saved(tmp_path, content))
    assert (record.id, [(turn.speaker, turn.text) for turn in record.turns]) == ("7", [*zip(labels, SAID, strict=True)])
    assert record.origins and "not read" not in caplog.text


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ([["Issue key", "Reporter", "Description", "Comment"], [7, "Ida", ASK, ""]], [f"Ida (customer): {ASK}"]),
        ({"source": each(intercom)[0]}, [f"Ida Holm (customer): {ASK}"]),
        ([["id", "Requester", "Description", "Internal notes"], [7, "Ida", ASK, NOTE]], [f"Ida (customer): {ASK}", f"Agent (private note): {NOTE}"]),
        ({"description": ASK, "comments": journal(2).partition("\n\n")[2]}, [f"Customer: {ASK}", f"Sam Roe: {ANSWER}"]),
        ({"threads": [each(scout)[0], each(scout)[2] | {"state": "draft"}]}, [f"Ida Holm (customer): {ASK}"]),
        ({"comments": ZENDESK[1:]}, [f"Agent (private note): {NOTE}", f"Agent: {ANSWER}", f"Customer: {THANKS}"]),
        ([["Issue key", "Description", "Comment", "Comment"], [7, ASK, ANSWER, THANKS]], [f"Author: {ASK}", f"Comment: {ANSWER}", f"Comment: {THANKS}"]),
        ({"article": ASK, "comments": ZENDESK}, [ASK]),
        ({"text": ASK, "notes": NOTE}, [ASK]),
        ({"body": ASK, "comments": 3}, [ASK]),
    ],
    ids=["unanswered", "no parts", "a column of notes", "side unknown", "draft", "a note first", "plain cells", "article", "corpus", "count"],
)  # fmt: skip
def test_nobody_gets_a_side_or_a_reply_without_cause(tmp_path, content, expected):
    assert said(tmp_path, content) == expected


def test_the_direction_of_a_whole_call_tells_no_sides(tmp_path):
    rows = [["call_id", "speaker", "direction", "utterance"], [7, "Al", "inbound", ASK], [7, "Bo", "inbound", ANSWER]]
    assert said(tmp_path, rows) == [f"Al: {ASK}", f"Bo: {ANSWER}"]


def test_a_result_beside_other_fields_is_no_wrapper(tmp_path):
    content = {"result": {"language": "en"}, "transcription": [{"offsets": {"from": 0}, "text": ASK}]}
    assert said(tmp_path, content) == [ASK]


def test_closing_notes_come_last(tmp_path):
    ticket = {
        "description": ASK,
        "comments": journal(1, [False]),
        "work_notes": journal(1, [True]),
        "close_notes": "Sent.",
    }
    assert said(tmp_path, ticket)[-2:] == [f"{NAMED[3]}: {THANKS}", "Close notes: Sent."]


def test_flags_choose_a_part(tmp_path):
    ticket = TICKETS["zendesk, ids"][0]
    assert said(tmp_path, ticket, text="description") == said(tmp_path, ticket, kind="article") == [ASK]
    assert said(tmp_path, TABLES["jira cloud"][0], text="Comment")[0] == f"{NAMED[2]}: {NOTE}"


def test_lines_quotations_and_code_survive(tmp_path):
    code = {"type": "codeBlock", "content": [{"type": "text", "text": "a: 1\nb: 2"}]}
    bodies = ["<p>No.</p><blockquote><p>Is it so?</p></blockquote><p>A &amp; B</p>", "Use\n`<div>x</div>`", {"type": "doc", "content": [code]}]  # fmt: skip
    (record,) = read_records(saved(tmp_path, {"comments": [{"author": "Al", "body": own} for own in bodies]}))
    assert [turn.lines for turn in record.turns] == [["No.", "> Is it so?", "A & B"], ["Use", "`<div>x</div>`"], ["```", "a: 1", "b: 2", "```"]]  # fmt: skip


def places(value):
    """Each object or list in it, with each of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


RECORDS = [
    own for own, _ in TICKETS.values() if not (isinstance(own, dict) and own.keys() & {"issues", "tickets", "result"})
]
RECORDS += [{"id": 1, "dialogue": "Al: Hi\nBo: Yo"}, {"messages": [{"role": "Al", "content": "Hi"}]}, {"segments": [{"start": 0.5, "text": "Hi"}]}]  # fmt: skip
PLANTED = "Zebras quietly audit seventeen violet invoices."


def test_each_planted_sentence_is_read_or_reported(tmp_path, caplog):
    @given(
        st.sampled_from(RECORDS), st.data(), st.sampled_from(["resolution", "Close Notes", "details", "description"])
    )
    def check(content, data, name):
        content = json.loads(json.dumps(content))
        objects = [own for own, _ in places(content) if isinstance(own, dict) and "name" not in own]
        data.draw(st.sampled_from(objects))[name] = data.draw(st.sampled_from([PLANTED, [PLANTED], {"x": PLANTED}]))
        caplog.clear()
        records = list(try_records(path := saved(tmp_path, content)))
        if all(isinstance(own, Record) and PLANTED not in own.text for own in records) and "Done" not in str(objects):
            named = caplog.messages[0].split("'")[1::2]
            found = (own for field in named for own in try_records(path, Fields(field)) if isinstance(own, Record))
            assert any(PLANTED in own.text for own in found)

    check()


def test_a_column_of_prose_is_named_once(tmp_path, caplog):
    rows = [
        ["id", "Subject", "Description", "Root cause", "Summary"],
        *([n, "Kettle", ASK, NOTE, ANSWER] for n in (1, 2)),
    ]
    assert len(list(read_records(path := saved(tmp_path, rows)))) == 2
    assert caplog.text.count(f"{path}: the text in 'root_cause' was not read. --text-field 'root_cause' reads") == 1


def test_an_odd_value_anywhere_gives_a_record_or_a_failure(tmp_path):
    @given(
        st.sampled_from(RECORDS),
        st.data(),
        st.sampled_from([None, 3, 1e300, True, "", " ", "\ud83d", [], [[1]], {}, {"id": []}]),
    )
    def check(content, data, odd):
        content = json.loads(json.dumps(content))
        parent, key = data.draw(st.sampled_from(list(places(content))))
        parent[key] = odd
        (path := tmp_path / "a.json").write_text(json.dumps(content))
        assert all(own.text.encode() is not None for own in try_records(str(path)) if isinstance(own, Record))

    check()
