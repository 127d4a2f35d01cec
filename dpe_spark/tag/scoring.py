"""Score found names against labelled ones, by exact span."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa

from dpe_spark.tag.labelled import LabelledText

Span = tuple[int, int]

# Sets of labels disagree on whether these belong to a name, so neither side keeps them.
_TITLE = re.compile(r"(Mr|Mrs|Ms|Miss|Dr|Sir|Dame|Lord|Lady)(\.\s*|\s+)(?=\S)")
_ENDING = re.compile(r"(?<=\w)(['’][sS]?)?\.?$")
_CONTEXT = 40
ERRORS = pa.schema(
    dict.fromkeys(["id", "error", "labelled", "found", "context"], pa.string())
    | {"start": pa.int64()}
)


@dataclass(frozen=True)
class Score:
    labelled: int
    found: int
    right: int
    errors: pa.Table

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.labelled, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.labelled + self.found, 1)


def score_names(texts: Sequence[LabelledText], names: pa.Table) -> Score:
    """`names` has the `starts` and `ends` that were found, in a row for each text."""
    labelled = found = right = 0
    errors = []
    for text, row in zip(texts, names.to_pylist(), strict=True):
        truth = _trimmed(text.text, ((name.start, name.end) for name in text.people))
        guesses = _trimmed(text.text, zip(row["starts"], row["ends"], strict=True))
        labelled, found = labelled + len(truth), found + len(guesses)
        right += len(truth & guesses)
        errors += _errors(text, sorted(truth - guesses), sorted(guesses - truth))
    return Score(labelled, found, right, pa.Table.from_pylist(errors, ERRORS))


def _trimmed(text: str, spans: Iterable[Span]) -> set[Span]:
    trimmed = set()
    for start, end in spans:
        title, ending = _TITLE.match(text, start, end), _ENDING.search(text, start, end)
        trimmed.add((title.end() if title else start, ending.start() if ending else end))
    return trimmed


def _errors(
    text: LabelledText, missed: Sequence[Span], extra: Sequence[Span]
) -> list[dict[str, object]]:
    """A missed name and the wrong spans that overlap it are one error, of boundary."""
    overlaps = {a: [b for b in extra if a[0] < b[1] and b[0] < a[1]] for a in missed}
    spurious = set(extra).difference(*overlaps.values())
    rows: list[dict[str, object]] = []
    for start, end in sorted([*missed, *spurious]):
        guesses = overlaps.get((start, end), [(start, end)])
        is_spurious = (start, end) in spurious
        rows.append(
            {
                "id": text.id,
                "error": "spurious" if is_spurious else "boundary" if guesses else "missed",
                "labelled": None if is_spurious else text.text[start:end],
                "found": " | ".join(text.text[a:b] for a, b in guesses) or None,
                "context": text.text[max(start - _CONTEXT, 0) : end + _CONTEXT],
                "start": start,
            }
        )
    return rows
