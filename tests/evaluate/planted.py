"""Write a finished model whose vectors are chosen by hand, with no Spark."""

from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from dpe_spark.count.tables import STREAMS, VOCABULARY
from dpe_spark.lake.journal import Build, Journal, Run
from dpe_spark.lake.store import Store
from dpe_spark.link.tables import PEOPLE
from dpe_spark.settings import Settings
from dpe_spark.text.folding import fold
from dpe_spark.train.tables import VECTORS


def plant(lake, angles, model="default", uses=None, articles=()):
    """`angles[year][term]` is the direction of a vector in a plane, in degrees.

    A capitalised term is a person. It has 20 uses unless `uses[year, term]` says otherwise.
    An article is a year, a section and a list of terms.
    """
    store, years = Store(lake), sorted(angles)
    terms = sorted({term for own in angles.values() for term in own})
    people = [term for term in terms if term[0].isupper()]
    counts = {t: [(uses or {}).get((y, t), 20) * (t in angles[y]) for y in years] for t in terms}
    rows = {
        VOCABULARY: [
            (n, term, fold(term) if term in people else None, counts[term])
            for n, term in enumerate(terms)
        ],
        PEOPLE: [
            (
                fold(name),
                name,
                sum(counts[name]),
                [fold(name)],
                [12 * y for y in years],
                counts[name],
            )
            for name in people
        ],
        VECTORS: [
            (period, terms.index(term), np.complex64(np.exp(1j * np.radians(angle))).tobytes())
            for period, year in enumerate(years)
            for term, angle in angles[year].items()
        ],
        STREAMS: [
            ("", None, section, years.index(year), np.int32(list(map(terms.index, own))).tobytes())
            for year, section, own in articles
        ],
    }
    for table, own in rows.items():
        named = [dict(zip(table.schema.names, row, strict=False)) for row in own]
        store.append(table, model, pa.Table.from_pylist(named, table.schema))

    facts = {"periods": list(map(str, years)), "period_numbers": years, "people": len(people)}
    facts |= {"left_out": [], "rank": 1, "min_count": 1}
    builds = {
        step: Build(step=step, id=model, key="", facts=facts, seconds=0)
        for step in ("ingest", "link", "count", "train")
    }
    now, settings = datetime.now(UTC), Settings().model_dump(mode="json")
    Journal(store).add_run(
        Run(model=model, started=now, finished=now, settings=settings, builds=builds, versions={})
    )
    return lake
