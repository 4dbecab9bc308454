"""Each use of each word gets a chance of being in a summary."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from fairseq_negsum.extractor.units import Units
from fairseq_negsum.extractor.word_chances import chances


def found(words, scores):
    units = Units("x" * len(words), [(n, n + 1) for n in range(len(words))], list(range(len(words))), [], 5)
    return chances(units, words, scores, range(len(words)))


@given(
    st.lists(
        st.tuples(st.lists(st.sampled_from(["the", "mill", "burn", "1742"]), max_size=6), st.floats(0, 1)), max_size=6
    )
)
def test_every_use_up_to_the_fifth_has_a_chance(units):
    words = [own for own, _ in units]
    result, counts = found(words, [score for _, score in units]), Counter(word for own in words for word in own)
    assert set(result) == {(word, use) for word, count in counts.items() for use in range(1, min(count, 5) + 1)}
    assert all(0 < chance < 1 for chance in result.values())


def test_a_chance_rises_with_its_units_score_and_falls_with_each_use():
    words = [["mill", *(f"word{unit}x{n}" for n in range(15))] for unit in range(20)]
    low, high = (found(words, [0.1] * 5 + [score] + [0.1] * 14) for score in (0.02, 0.6))
    assert high["word5x0", 1] > 2 * low["word5x0", 1]
    assert high["mill", 1] > high["mill", 2] > high["mill", 3]
