"""What a detail may be replaced by. The lists are fixed, so a negative depends on no other dialogue."""

import re
from random import Random


def _listed(text: str) -> tuple[str, ...]:
    return tuple(re.split(r",\s*", text.strip()))


FIRST_NAMES = _listed("""
    Adam, Aisha, Alice, Amir, Andrea, Anna, Ben, Carla, Carlos, Chloe, Chris, Claire, Daniel, Diana, Elena, Emily, Eric,
    Eva, Fiona, Frank, George, Greg, Hannah, Harry, Helen, Ian, Irene, Ivan, Jake, Jane, Jason, Julia, Karen, Kate,
    Kevin, Laura, Leo, Linda, Lucy, Luke, Maria, Martin, Maya, Megan, Mike, Monica, Nadia, Nick, Nina, Oliver, Omar,
    Paul, Paula, Peter, Rachel, Raj, Rita, Ryan, Sam, Sarah, Simon, Sofia, Steve, Tina, Tom, Vera, Victor, Wendy,
    Zoe""")
SURNAMES = _listed("""
    Baker, Chen, Clark, Davis, Evans, Fischer, Garcia, Harris, Jones, Khan, Lopez, Miller, Murphy, Novak, Patel, Rossi,
    Silva, Smith, Taylor, Wilson""")
PLACES = _listed("""
    Amsterdam, Athens, Austria, Berlin, Boston, Brazil, Bristol, Cairo, Canada, Chicago, Denver, Dublin, Egypt, France,
    Glasgow, Greece, India, Italy, Japan, Lisbon, London, Madrid, Mexico, Milan, Norway, Oslo, Paris, Peru, Prague,
    Rome, Seattle, Spain, Sydney, Texas, Tokyo, Toronto, Vienna, Warsaw""")
PEOPLES = _listed("Chinese, Dutch, English, French, German, Greek, Indian, Italian, Japanese, Polish, Spanish, Thai")
OTHER_NAMES = _listed("""
    Apollo, Arcadia, Atlas, Aurora, Eclipse, Galaxy, Horizon, Mercury, Nova, Oasis, Olympia, Orion, Phoenix, Summit""")
KIND_OF_ENTITY = {"GPE": PLACES, "LOC": PLACES, "FAC": PLACES, "NORP": PEOPLES, "LANGUAGE": PEOPLES}

MONTHS = _listed("January, February, March, April, May, June, July, August, September, October, November, December")
TIMES = (
    _listed("Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday"),
    MONTHS,
    _listed("today, tonight, tomorrow, yesterday"),
    _listed("morning, afternoon, evening"),
    _listed("noon, midnight"),
)
# Without "one", which is more often a pronoun.
NUMBER_WORDS = dict(
    zip(
        map(str, (*range(2, 21), *range(30, 100, 10))),
        _listed("""
            two, three, four, five, six, seven, eight, nine, ten, eleven, twelve, thirteen, fourteen, fifteen, sixteen,
            seventeen, eighteen, nineteen, twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety"""),
        strict=True,
    )
)


def numbers_like(number: str, chance: Random) -> list[str]:
    """Only its first digits change, and so that an hour stays an hour, a day a day and a year a year."""
    first = re.split(r"\D", number)[0]
    rest = number[len(first) :]
    if len(first) > 4:
        return [f"{digit}{first[1:]}{rest}" for digit in range(1, 10)]
    value = int(first)
    ranges = (range(2, 13), range(13, 21), range(21, 24), range(24, 29), range(30, 100, 10))
    if value < 2:
        others = list(ranges[0])
    elif 1900 <= value < 2100:
        others = list(range(value - 8, value + 9))
    elif (own := next((values for values in ranges if value in values), None)) is not None:
        others = list(own)
    else:
        step = 10 ** (len(first) - len(first.rstrip("0")))  # A round number stays round.
        others = [chance.randrange(10 ** (len(first) - 1), 10 ** len(first), step) for _ in range(20)]
    return [f"{str(other).zfill(len(first) if first[0] == '0' else 1)}{rest}" for other in others]


def ordinal_suffix(number: str) -> str:
    return "th" if number[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(number[-1], "th")
