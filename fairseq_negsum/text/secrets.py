"""Finds card numbers, PINs, passwords and one-time codes, by their shape and by what is said just before them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fairseq_negsum.text.turns import Span
from fairseq_negsum.text.words import FUNCTION_WORDS

# What a value is called, in the writer's six languages.
_NAME = re.compile(
    r"""(?<![^\W_])(?:
    (?P<code>(?-i:PINs?|Pin)|pin(?=\s*(?:[:=?#]|is\b|was\b|to\ \d|code|number|\d+[.,]|\d+$))
        |(?<=my\ )pin|(?<=your\ )pin|puk|otp
        |[2m]fa|cv[vc]2?|passcode|geheimzahl|(?-i:TAN)|\w*(?:sicherheits|bestätigungs|verifizierungs|einmal)code
        |(?:security|verification|one.time|auth\w*|access|log.?in|sign.?in|sms|recovery|backup|digit|factor)\ code
        |(?:code|c[oó]digo|codice)\ (?:secret|confidentiel|sms|(?:de|di)\ (?:s[eéi][cg]ur|v[eé]rifica))\w*
        |digits\ on\ the\ back|(?:(?<=the\ )|(?<=your\ )|(?<=my\ )|(?<=this\ )|(?<=a\ )|^)(?P<bare>code))
    |(?P<password>pass(?:word|wd|phrase|wort)|pwd?|kennwort|mot\ de\ passe|contraseña|senha|palavra.passe
        |maiden\ name|security\ (?:question|answer)
        |api[\ _-]?key|(?:secret|access|auth)[\ _-](?:key|token)|client[\ _-]secret)
    |(?P<card>card|visa|mastercard|amex|cc|carte|tarjeta|\w*karte(?:nnummer)?|carta|cartão)
    |(?P<other>order|account|acct|ref(?:erence)?|tracking|ticket|case|invoice|booking|serial|imei|iban|id|phone|zip
        |error|version|port|room|commande|compte|pedido|cuenta|conta|ordine|conto|bestell\w+|konto\w*)
    )(?![^\W_])""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_ALONE = r"(?<![\w$£€¥#/+-])(?<!\d[.,:])(?:{})(?![\w%/-]|[.,:]\d)".format
_CARD = re.compile(_ALONE(r"\d{13,19}|\d{4}(?:[ .-]{1,3}\d{4}){3}(?:[ -]\d{3})??|\d{4}[ -]\d{6}[ -]\d{4,5}"))
_CODE = re.compile(_ALONE(r"\d{3,4}[ -]\d{3,4}|\d(?:[ -]\d){2,7}|(?:G-)?\d{3,8}|(?=[A-Z]*\d)[A-Z\d]{6,8}"))
_NAMED_AFTER = re.compile(r" (?:is|was) (?:\w+ ){1,3}$")
_LINK = re.compile(
    r"""[^.!?\n:=]{0,40}?(?:(?P<sign>[:=])|(?<!\w)(?:is|was|to|be|'s|est|es|ist|lautet|è|é)(?!\w))|""", re.I
)
_VALUE = re.compile(
    r"""[\s:]*(?:now )?(?:["'`“‘«](?P<quoted>[^\n"'`”’»]{2,63}[^\n"'`”’»?])["'`”’»](?!\w)|(?P<word>\S*[^\s.,;?)]))"""
)
_MIXED = re.compile(r"(?!\S+@\S+\.\w|\w+://|<\w+>|[/~])(?=\S*[^\W_])(?=\S*(?:\d|[a-z][A-Z]|[@#$%^&*+_=]|!\w))\S{4,}")
_IN_AN_ADDRESS = re.compile(r"://[^\s:/@]{1,64}:([^\s/@]{1,128})@")
_STATE = re.compile(
    r"\w+(?:ed|ing|ly|ble|é|[ai][dt][ao])|(?:in)?(?:correct|valid)\w?|wrong|right|fine|ok(?:ay)?|good|weak|strong|old|new|"
    r"safe|secure|long|short|blank|empty|same|different|re?set|lost|gone|stolen|forgotten|unknown|optional|yes|sure|nope|"
    r"thanks|still|now|again|work|log|login|change|use|falsch|richtig|abgelaufen|faux|oui|non|nein|não|none|null|"
    r"true|false|\W*",
    re.IGNORECASE,
)
_ASKS = re.compile(r"\?|:\s*$|\b(?:please|pls|need|give|tell|send|read|provide|confirm|enter)\b", re.IGNORECASE)
_SENT = re.compile(r"\b(?:sent|texted|e-?mailed|received|got|sms)\b", re.IGNORECASE)
_CHANGED = re.compile(r"set\b|chang|updat", re.IGNORECASE)
_STOP = re.compile(r"[.!?]\s|\n")
_NEAR, _SHORT_ANSWER = 60, 200  # Characters.


def secrets(text: str, turns: Sequence[tuple[str, Span]]) -> Iterator[Span]:
    """`turns` are the speakers, each with where their words stand in `text`."""
    answers = {span: asked for asked, span in _answers(text, turns)}
    asked_at = {match.start(): asked for span, asked in answers.items() for match in _CARD.finditer(text, *span)}
    ends = [*(end for _, (_, end) in turns), len(text)]
    yield from (match.span(1) for match in _IN_AN_ADDRESS.finditer(text))
    for number in _CARD.finditer(text):
        named = _named_before(text, number.start()) or asked_at.get(number.start(), set())
        if "card" in named or (not named and _has_a_cards_digits(number[0])):
            yield number.span()
    for name in _NAME.finditer(text):
        if name["code"]:
            yield from _codes_around(text, name)
        elif name["password"]:
            end = ends[bisect_left(ends, name.end())]  # What follows its turn is the next one's time or speaker.
            yield from (own for own in _password_after(text, name) if own[0] < end)
    for span, asked in answers.items():
        yield from _answered(text, span, asked)


def _answers(text: str, turns: Sequence[tuple[str, Span]]) -> Iterator[tuple[set[str], Span]]:
    """Short turns, with what the last speaker's closing words asked for."""
    asked = set[str]()
    for (before, (start, end)), (speaker, span) in pairwise(turns):
        said = text[max(start, end - _SHORT_ANSWER) : end]
        names = [own for own in _NAME.finditer(said) if not own["bare"] or _SENT.search(said)]
        if _ASKS.search(said) and (before != speaker or said.endswith(":")):
            asked = {str(own.lastgroup) for own in names}
        elif before != speaker or any(map(str.isdecimal, said)):  # Else the answer may follow a "sure".
            asked = set()
        if asked and span[1] - span[0] <= _SHORT_ANSWER:
            yield asked, span


def _answered(text: str, span: Span, asked: set[str]) -> Iterator[Span]:
    """Where an order's number was asked for too, only what is as short as a PIN."""
    unnamed = (own for own in _CODE.finditer(text, *span) if "other" not in _named_before(text, own.start()))
    if "code" in asked:
        yield from (own.span() for own in unnamed if "other" not in asked or len(own[0]) <= 6)
    if "password" in asked:
        words = list(_VALUE.finditer(text, *span))
        for word in words:
            is_secret = word["quoted"] or _MIXED.fullmatch(word["word"]) or (len(words) == 1 and _is_no_state(word))
            is_an_id = "other" in _named_before(text, word.end()) or ("other" in asked and word[0] == word[0].upper())
            if is_secret and not is_an_id:
                yield word.span(str(word.lastgroup))


def _codes_around(text: str, name: re.Match[str]) -> Iterator[Span]:
    """A code that is called nothing more counts if it was sent, or has the usual six digits."""
    start, end = max(name.start() - _NEAR, 0), name.end() + _NEAR
    after = [own for own in _CODE.finditer(text, name.end(), end + 20) if own.start() < end][:1]
    found = [own for own in after if _named_before(text, own.start()) & {"code"}]
    found += [
        own for own in _CODE.finditer(text, start, name.start()) if _NAMED_AFTER.match(text, own.end(), name.start())
    ]
    for code in found:
        digits = sum(map(str.isdecimal, code[0]))
        if not name["bare"] or digits == 6 or (digits > 3 and _SENT.search(text, start, end)):
            yield code.span()


def _password_after(text: str, name: re.Match[str]) -> Iterator[Span]:
    """A plain word counts only where it ends the statement, and does not say how the password is."""
    link = _LINK.match(text, name.end())
    if link and link[0].endswith("to") and not _CHANGED.search(text, max(name.start() - _NEAR, 0), link.end()):
        link = None
    for at in dict.fromkeys((name.end(), link.end() if link else name.end())):
        if (value := _VALUE.match(text, at, at + _SHORT_ANSWER)) and "other" not in _named_before(text, at):
            is_linked = at > name.end() and len(text[name.end() : at].split()) < 2
            ends = re.match(r"[.,;!]?[ \t]*(?:$|[\r\n])|[.,;]| and ", text[value.end() : value.end() + 9])
            is_plain = is_linked and (ends or (link and link["sign"] == "=")) and _is_no_state(value)
            is_mixed = value["word"] and value["word"][0] not in ":=" and _MIXED.fullmatch(value["word"])
            if (value["quoted"] or is_mixed or is_plain) and "\n" not in text[at : value.start(str(value.lastgroup))][
                :-1
            ]:
                yield value.span(str(value.lastgroup))
                return


def _is_no_state(value: re.Match[str]) -> bool:
    word = (value["word"] or "").lower().rstrip("!")
    return len(word) > 3 and word not in FUNCTION_WORDS and not _STATE.fullmatch(word) and word[0] != "<"


def _named_before(text: str, at: int) -> set[str]:
    """The kind of the last name in its sentence, if that is near."""
    clause = _STOP.split(text[max(at - _NEAR, 0) : at + 1])[-1]
    return {str(own.lastgroup) for own in list(_NAME.finditer(clause))[-1:]}


def _has_a_cards_digits(number: str) -> bool:
    """Its first is an issuer's, and its last is Luhn's check."""
    digits = [int(digit) for digit in reversed(number) if digit.isdecimal()]
    return 2 <= digits[-1] <= 6 and sum(sum(divmod(own << place % 2, 10)) for place, own in enumerate(digits)) % 10 == 0
