"""Make up tables of results and lists from a corpus's own names, as prose does not teach them."""

import random
import re
from collections.abc import Callable, Sequence
from string import Formatter

import numpy as np
import pyarrow as pa

_PEOPLE = ("person", "surname", "initialled")
_ROWS = (
    "{rank}. {person} ({other}) {time}",
    "{rank}. {person} ({other}) {other} {time}",
    "{rank} {person} {other} {number}",
    "{rank}. {other} {time}",
    "{person} ({other}) beat {person} ({other}) {score} {score}",
    "{rank}-{person} ({other}) v {person}",
    "{number} {person} ({other}) {number} {number}, {person} {number} {number}",
    "{number} - {person} ({other}), {person} ({other})",
    "{other} {goals} {other} {goals}",
    "{other} {score} {other}",
    "{other} v {other}",
    "{other} at {other}",
    "{other} {goals} ({surname} {number}, {surname} {number}) {other} {goals} ({person} {number})",
    "{other} - {person} ({number}), {person} ({number})",
    "{other} {rank} {goals} {goals} {goals} {number} {number} {number}",
    "{other} {number} {number} {time}",
    "{other}: {surname}; {surname}, {surname}, {surname} ({surname} {number}), {surname}.",
    "{other}: {person}, {person}, {person} ({person}, {number}), {person}",
    "{other} - {rank}-{person}, {rank}-{person}, {rank}-{person}",
    "{initialled} c {surname} b {surname} {number}",
    "{person} b {surname} {number}",
    "{surname} {score}-{number}-{goals}, {surname} {score}-{number}-{goals}",
    "{other} {number} ({initialled} {number}, {person} {number}; {initialled} {score})",
    "{person}",
    "{other}",
    "{person}, {other}",
    "{person} ({other})",
)
_BETWEEN_ROWS = ("\n", "\n", "\n", "\n", "\n", ", ", "; ", " ")
_UPPER_CASE = 0.08
# Capitalised words in the middle of a sentence, which are names of something.
_OTHER_NAME = re.compile(r"(?<=[a-z] )[^\W\d_a-z][^\W\d_]{2,}(?: [^\W\d_a-z][^\W\d_]+)*")


def made_up_results(tagged: pa.Table, characters: int, seed: int) -> pa.Table:
    """Rows of `text`, `starts` and `ends`, like those given, up to about so many characters."""
    people, others = _names(tagged)
    chance, rows = random.Random(seed), []
    fillers = _fillers(people, others, chance)
    while characters > 0 and people and others:
        rows.append(_table(fillers, chance))
        characters -= len(rows[-1][0])
    columns = ["text", "starts", "ends"]
    schema = tagged.select(columns).schema
    return pa.Table.from_pylist([dict(zip(columns, row, strict=True)) for row in rows], schema)


def _names(tagged: pa.Table) -> tuple[list[str], list[str]]:
    """The distinct full names of people, and the short names of other things."""
    people, others = set(), set()
    for row in tagged.to_pylist():
        text, starts, ends = row["text"], row["starts"], row["ends"]
        people |= {text[start:end] for start, end in zip(starts, ends, strict=True)}
        for found in _OTHER_NAME.finditer(text):
            after = np.searchsorted(ends, found.start(), side="right")
            if after == len(starts) or starts[after] >= found.end():
                others.add(found[0])
    return (
        sorted(name for name in people if " " in name),
        sorted(name for name in others - people if name.count(" ") < 2),
    )


def _fillers(
    people: Sequence[str], others: Sequence[str], chance: random.Random
) -> dict[str, Callable[[], str]]:
    def surname() -> str:
        return chance.choice(people).split()[-1]

    return {
        "person": lambda: chance.choice(people),
        "surname": surname,
        "initialled": lambda: f"{surname()[0].upper()}{chance.choice(['. ', '.', ' '])}{surname()}",
        "other": lambda: chance.choice(others),
        "rank": lambda: str(chance.randint(1, 20)),
        "goals": lambda: str(chance.randint(0, 5)),
        "number": lambda: str(chance.randint(0, 99)),
        "score": lambda: f"{chance.randint(0, 7)}-{chance.randint(0, 7)}",
        "time": lambda: f"{chance.choice(['', '1:'])}{chance.uniform(10, 60):.2f}",
    }


def _table(
    fillers: dict[str, Callable[[], str]], chance: random.Random
) -> tuple[str, list[int], list[int]]:
    text, starts, ends = "", [], []
    for _ in range(chance.randint(1, 2)):
        layout = chance.choice(_BETWEEN_ROWS).join([chance.choice(_ROWS)] * chance.randint(1, 8))
        is_shouted = chance.random() < _UPPER_CASE
        for literal, field, _, _ in Formatter().parse(f"{layout}\n"):
            cell = fillers[field]() if field else ""
            text += literal
            start = len(text)
            text += cell.upper() if is_shouted else cell
            if field in _PEOPLE:
                starts.append(start)
                ends.append(len(text))
    return text, starts, ends
