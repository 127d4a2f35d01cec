"""Score a linker against names whose identities are labelled."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import date

import pyarrow as pa

from dpe_spark.errors import InputError
from dpe_spark.link.articles import EPOCH, TAGGED, day_number
from dpe_spark.link.linker import Linker
from dpe_spark.link.people_in_texts import link_here
from dpe_spark.tag.labelled import LabelledText


@dataclass(frozen=True)
class Score:
    mentions: int
    precision: float
    recall: float
    f1: float


def b_cubed(truth: Sequence[Hashable], found: Sequence[Hashable]) -> Score:
    """Bagga and Baldwin's measure: how alike each mention's two clusters are, on average."""
    true_sizes, found_sizes = Counter(truth), Counter(found)
    shared = Counter(zip(truth, found, strict=True)).items()
    precision = sum(size**2 / found_sizes[cluster] for (_, cluster), size in shared) / len(truth)
    recall = sum(size**2 / true_sizes[entity] for (entity, _), size in shared) / len(truth)
    return Score(len(truth), precision, recall, 2 * precision * recall / (precision + recall))


def score_linking(texts: Sequence[LabelledText], linker: Linker) -> Score:
    """Link the labelled spans of all the texts together, and score those with an `entity`.

    Unlinked mentions with the same text in one article count as one cluster.
    """
    rows = [_tagged(number, text) for number, text in enumerate(texts)]
    mentions = link_here(pa.Table.from_pylist(rows, TAGGED), linker).mentions
    linked = defaultdict(list)
    for row in mentions.filter(mentions["person_id"].is_valid()).to_pylist():
        linked[int(row["article_id"])].append(row)

    truth, found = [], []
    for number, text in enumerate(texts):
        for name in (name for name in text.people if name.entity):
            over = (m for m in linked[number] if m["start"] < name.end and name.start < m["end"])
            unlinked = number, text.text[name.start : name.end]
            truth.append(name.entity)
            found.append(next((mention["person_id"] for mention in over), unlinked))
    if not truth:
        raise InputError("No name in the file has an `entity`, which says who it is.")
    return b_cubed(truth, found)


def _tagged(number: int, text: LabelledText) -> dict[str, object]:
    try:
        day = date.fromisoformat(text.date[:10]) if text.date else EPOCH
    except ValueError:
        raise InputError(f"{text.id}: write the date {text.date!r} as YYYY-MM-DD.") from None
    spans = sorted({(name.start, name.end) for name in text.people})
    return {
        "id": str(number),
        "month": day.year * 12 + day.month - 1,
        "day": day_number(day),
        "text": text.text,
        "starts": [start for start, _ in spans],
        "ends": [end for _, end in spans],
    }
