"""Porter's stemmer (1980), in the variant that ROUGE-1.5.5 runs.

No library has this variant. It has Porter's later rules for -bli and -logi, and a step 4 that goes on
after its first match, so that "accidental" loses both -al and -ent. With the usual step 4, about 3% of
summaries score differently.
"""

import re
from collections.abc import Mapping
from functools import lru_cache

_STEP_2 = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize", "bli": "ble",
    "alli": "al", "entli": "ent", "eli": "e", "ousli": "ous", "ization": "ize", "ation": "ate", "ator": "ate",
    "alism": "al", "iveness": "ive", "fulness": "ful", "ousness": "ous", "aliti": "al", "iviti": "ive",
    "biliti": "ble", "logi": "log",
}  # fmt: skip
_STEP_3 = {"icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": ""}
_STEP_4 = (
    dict.fromkeys(
        ("al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ou", "ism", "ate", "iti", "ous",
         "ive", "ize"),
        "",
    ),
    {"ment": ""},
)  # fmt: skip
_STEPS = [(tuple(rules), rules, least) for rules, least in zip((_STEP_2, _STEP_3, *_STEP_4), (1, 1, 2, 2), strict=True)]


def _shape(word: str) -> str:
    """`c` or `v` for each letter. A y is a vowel after a consonant."""
    shape = ""
    for letter in word:
        shape += "v" if letter in "aeiou" or (letter == "y" and shape.endswith("c")) else "c"
    return shape


def _measure(stem: str) -> int:
    return _shape(stem).count("vc")


def _is_short(stem: str) -> bool:
    """One syllable that ends consonant, vowel, consonant, as "hop" does."""
    return re.fullmatch("c+vc", _shape(stem)) is not None and stem[-1] not in "wxy"


def _replace_suffix(word: str, rules: Mapping[str, str], least_measure: int) -> str:
    """Only the longest suffix that matches is tried."""
    suffix = max(filter(word.endswith, rules), key=len, default=None)
    if suffix is None or _measure(word[: -len(suffix)]) < least_measure:
        return word
    return word[: -len(suffix)] + rules[suffix]


def _strip_inflection(word: str) -> str:
    if word.endswith(("sses", "ies")):
        word = word[:-2]
    elif word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]

    stem = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if word.endswith("eed"):
        word = _replace_suffix(word, {"eed": "ee"}, 1)
    elif stem != word and "v" in _shape(stem):
        if stem.endswith(("at", "bl", "iz")):
            word = stem + "e"
        elif stem[-2:] == stem[-1] * 2 and stem[-1] not in "aeiouylsz":
            word = stem[:-1]
        else:
            word = stem + "e" if _is_short(stem) else stem

    return word[:-1] + "i" if word.endswith("y") and "v" in _shape(word[:-1]) else word


@lru_cache(maxsize=2**17)
def stem(word: str) -> str:
    """`word` is in lower case. Words of up to three letters stay as they are."""
    if len(word) <= 3:
        return word
    word = _strip_inflection(word)
    for suffixes, rules, least_measure in _STEPS:
        if word.endswith(suffixes):
            word = _replace_suffix(word, rules, least_measure)
    if word.endswith(("sion", "tion", "ent")):
        word = _replace_suffix(word, {"ion": "", "ent": ""}, 2)
    if word.endswith("e"):
        word = _replace_suffix(word, {"e": ""}, 2 if _is_short(word[:-1]) else 1)
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word
