"""Sorts a sentence by its own words. Asked about the meeting, a model finds decisions where there are none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fairseq_negsum.writers.writer import Prompt, Writer

_KINDS = {"decided": "decisions", "task": "actions", "problem": "problems", "opinion": "views", "talk": "talk"}


@dataclass(frozen=True)
class Sorting:
    request: str
    heading: str
    examples: Mapping[str, str]
    """Each with its label."""
    too_ready: float = 0.0
    """To say `talk`, by so many nats."""


def kinds(sorting: Sorting, said: Sequence[str], writer: Writer) -> Iterator[dict[str, float]]:
    """The chance of each kind that the examples have."""
    shown = "".join(f"{sorting.heading}: {text}\nLabel: {label}\n\n" for text, label in sorting.examples.items())
    template, labels = f"{sorting.request}\n\n{shown}{{text}}{sorting.heading}: ", sorted({*sorting.examples.values()})
    prompts = [Prompt(template, subject=own, start="Label:") for own in said]
    for nats in writer.weigh(prompts, [f" {label}" for label in labels]):
        odds = np.exp(np.subtract(nats, max(nats)) - [sorting.too_ready * (label == "talk") for label in labels])
        yield {_KINDS[label]: float(own) for label, own in zip(labels, odds / odds.sum(), strict=True)}


NOTES = Sorting(
    "Label each sentence from meeting notes as one of: talk (only says what was discussed, asked or presented), "
    "opinion (a proposal, a view or a finding), problem (something is broken or late), task (a person will do a job), "
    "decided (the group settled it).",
    "Sentence",
    {
        "The team agreed to move the fair to 3 May.": "decided",
        "The team discussed the budget and the venue.": "talk",
        "Omar suggested renting a van.": "opinion",
        "Nina will send the contract by Friday.": "task",
        "Lea thanked everyone and moved to the next slide.": "talk",
        "The printer has failed twice, which delays the flyers.": "problem",
        "They will not serve alcohol.": "decided",
        "Last year's fair had 900 visitors.": "opinion",
        "Next steps include discussing it further.": "talk",
        "Tickets will cost 8 euros.": "decided",
        "Jo asked whether the hall has parking.": "talk",
        "All stall owners are to confirm their places this week.": "task",
        "Raj thinks that the hall is too small, and prefers the park.": "opinion",
        "They agreed that it makes sense.": "talk",
        "Omar will share his screen and show the figures.": "talk",
        "The group chose the blue poster.": "decided",
        "Nina has printed the tickets.": "opinion",
        "Jo tries the projector, but it stays dark.": "talk",
        "Sunday's rehearsal was called off.": "decided",
        "The stage is to be built on Thursday.": "decided",
        "They agreed to start with a round of introductions and finish by noon.": "talk",
        "Catering was put at roughly 400 euros.": "opinion",
        "They decided to look into parking, but have not settled anything yet.": "talk",
        "Nobody objected to closing the bar at ten.": "decided",
    },
    too_ready=2.0,
)
REMARKS = Sorting(
    "Label each remark from a meeting as one of: task (somebody takes on, or is given, a job for after the meeting), "
    "decided (the group settles something), opinion (a proposal, a view or a guess), talk (anything else, such as what "
    "they do right now).",
    "Remark",
    {
        "I'll send the contract round by Friday.": "task",
        "I'll share my screen and go through the figures.": "talk",
        "Maybe we could rent a van instead.": "opinion",
        "Okay, so we go with the blue poster.": "decided",
        "Nina, can you call the printer after this?": "task",
        "The next meeting is in two weeks, see you there.": "talk",
        "Tickets will probably be cheaper than last year.": "opinion",
        "We have a fix ready, and the plan is to release it tomorrow.": "task",
        "Can you say a bit more about that?": "talk",
        "No objections, then the fair moves to 3 May.": "decided",
        "We printed the flyers last week.": "talk",
        "Everyone should check the list and add what is missing.": "task",
        "I think the hall is going to be too small.": "opinion",
        "Now we're gonna look at the budget.": "talk",
        "Right, no alcohol then, that's out.": "decided",
        "The stage manager will be working on the seating plan.": "task",
    },
)
