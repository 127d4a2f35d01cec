"""The census of names from Hennig and Wilson (2020)."""

from collections import Counter, defaultdict
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.ask.model import Model
from dpe_spark.grouping import run_starts
from dpe_spark.link.names import parse
from dpe_spark.link.tables import PEOPLE
from dpe_spark.periods import MONTHS_IN
from dpe_spark.text.folding import fold

# The mentions in a period that make someone prominent.
PROMINENT = 50

_SURNAMES = pa.schema(
    {
        "period": pa.string(),
        "surname": pa.string(),
        "bearers": pa.int64(),
        "first": pa.string(),
        "first_mentions": pa.int64(),
        "second": pa.string(),
        "second_mentions": pa.int64(),
        "ratio": pa.float64(),
    }
)
_WORDS = pa.schema(
    {"surname": pa.string(), "as_name": pa.int64(), "as_word": pa.int64(), "share": pa.float64()}
)


@lru_cache(1 << 16)
def surname(person: str) -> str:
    """The linker's surname, as it is written in the name."""
    name = parse(person)
    written = person.replace(",", " ").split()[: -1 if name.suffix else None]
    endings = (" ".join(written[start:]) for start in range(len(written)))
    return next((e for e in endings if fold(e) == " ".join(name.surname)), person)


class Census:
    """Four tables about how names are used in the model's periods."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def periods(self) -> pa.Table:
        """Mentions over time, and how far a surname alone would tell prominent people apart."""
        labels, tally = self._model.periods, self._tally
        prominent = np.bincount(self._prominent["period"], minlength=len(labels))
        sharing, ratios = Counter[str](), defaultdict(list)
        for row in self.surnames().to_pylist():
            sharing[row["period"]] += row["bearers"]
            ratios[row["period"]].append(row["ratio"])
        return pa.table(
            {
                "period": labels,
                "mentions": np.bincount(tally["period"], tally["mentions"], len(labels)).astype(
                    int
                ),
                "people": np.bincount(tally["period"], minlength=len(labels)),
                "prominent": prominent,
                "sharing_a_surname": pa.array(
                    [sharing[p] for p in labels] / prominent.clip(1), mask=prominent == 0
                ),
                "median_ratio": pa.array(
                    [np.median(ratios[p]) if ratios[p] else None for p in labels], pa.float64()
                ),
            }
        )

    def distribution(self) -> pa.Table:
        """How many people have 1 mention, 2 to 3, 4 to 7 and so on, in the whole archive."""
        mentions = self._model.store.read(PEOPLE, self._model.build("link").id, ["mentions"])
        counts = mentions["mentions"].to_numpy()
        bands = np.frexp(counts)[1] - 1
        people = np.bincount(bands)
        least = 2 ** np.arange(len(people))
        return pa.table(
            {
                "from_mentions": least,
                "to_mentions": 2 * least - 1,
                "people": people,
                "share_of_people": people / len(counts),
                "share_of_mentions": np.bincount(bands, counts) / counts.sum(),
            }
        )

    def surnames(self) -> pa.Table:
        """Each surname that prominent people share in a period, the most mentioned first."""
        bearers: dict[tuple[int, str], list[dict[str, Any]]] = defaultdict(list)
        for row in self._prominent.to_pylist():
            bearers[row["period"], surname(row["person"])].append(row)
        rows = [
            {
                "period": self._model.periods[period],
                "surname": name,
                "bearers": len(people),
                "first": people[0]["person"],
                "first_mentions": people[0]["mentions"],
                "second": people[1]["person"],
                "second_mentions": people[1]["mentions"],
                "ratio": people[0]["mentions"] / people[1]["mentions"],
            }
            for (period, name), people in bearers.items()
            if len(people) > 1
        ]
        return pa.Table.from_pylist(rows, _SURNAMES)

    def words(self) -> pa.Table:
        """The surnames in the vocabulary whose uses are mostly as an ordinary word."""
        people = self._model.people_count
        terms, uses = (
            self._model.vocabulary["term"].to_pylist(),
            self._model.uses.sum(axis=1).tolist(),
        )
        as_word, as_name = dict(zip(terms[people:], uses[people:], strict=True)), Counter[str]()
        for person, mentions in zip(terms[:people], uses[:people], strict=True):
            as_name[surname(person)] += mentions
        rows = [
            {"surname": name, "as_name": named, "as_word": used, "share": used / (used + named)}
            for name, named in as_name.most_common()
            if (used := as_word.get(name.lower(), 0)) > named
        ]
        return pa.Table.from_pylist(rows, _WORDS)

    @cached_property
    def _people(self) -> pa.Table:
        columns = ["person", "months", "month_mentions"]
        return self._model.store.read(PEOPLE, self._model.build("link").id, columns)

    @cached_property
    def _tally(self) -> pa.Table:
        """The mentions of each row of `_people` in each period. A person's months are in order."""
        numbers = np.array(self._model.build("count").facts["period_numbers"])
        months = self._people["months"].combine_chunks()
        in_period = months.flatten().to_numpy() // MONTHS_IN[self._model.period_length]
        kept = np.isin(in_period, numbers)
        rows = pc.list_parent_indices(months).to_numpy()[kept]
        periods = np.searchsorted(numbers, in_period[kept])
        starts = run_starts(rows, periods)
        monthly = pc.list_flatten(self._people["month_mentions"]).to_numpy()[kept]
        mentions = np.add.reduceat(monthly.astype(np.int64), starts)
        return pa.table({"row": rows[starts], "period": periods[starts], "mentions": mentions})

    @cached_property
    def _prominent(self) -> pa.Table:
        rows = self._tally.filter(pc.field("mentions") >= PROMINENT)
        rows = rows.append_column("person", self._people["person"].take(rows["row"]))
        order = [("mentions", "descending"), ("person", "ascending"), ("period", "ascending")]
        return rows.sort_by(order)
