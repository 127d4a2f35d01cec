"""The tables that analyse writes. `term_id` is a person's, except in `meanings`."""

import numpy as np
import pyarrow as pa

from dpe_spark.lake.store import TIMESTAMP, Table

# A mention's window is this many terms on its left, then as many on its right.
REACH = 10
STEPS_AWAY = np.array([*range(-REACH, 0), *range(1, REACH + 1)])
# A job's title stands next to the name, and the day's news further off.
NEARNESS = 1 / np.abs(STEPS_AWAY)
# In `period`, the whole archive.
ALL_PERIODS = -1
# The error rate of every test.
SIGNIFICANT = 0.05

# A row for each person and article, sorted by `term_id` and `period`. `windows` holds the int32
# window of each mention in turn, with UNKNOWN beyond the article and for the person's own name.
# `pronoun` is 1 if the article calls the person she, -1 if he, and 0 if that is not clear.
CONTEXTS = Table(
    "contexts",
    pa.schema(
        {
            "term_id": pa.int32(),
            "period": pa.int32(),
            "story": pa.int32(),
            "article_id": pa.string(),
            "published": TIMESTAMP,
            "section": pa.string(),
            "pronoun": pa.int8(),
            "windows": pa.binary(),
        }
    ),
)

# One float32 vector of unit length for each term, the same in every period.
MEANINGS = Table("meanings", pa.schema({"term_id": pa.int32(), "vector": pa.binary()}))

# A person in `period` against the same person in `since`. `gained` and `lost` are term ids, and
# `gains` runs beside `gained`: how far each rose.
COMPARISON = pa.schema(
    {
        "term_id": pa.int32(),
        "period": pa.int32(),
        "since": pa.int32(),
        "score": pa.float64(),
        "low": pa.float64(),
        "high": pa.float64(),
        "p_value": pa.float64(),
        "outcome": pa.string(),
        "gained": pa.list_(pa.int32()),
        "gains": pa.list_(pa.float32()),
        "lost": pa.list_(pa.int32()),
    }
)
CHANGES = Table(
    "changes",
    pa.schema([*COMPARISON, ("q_value", pa.float64()), ("cosine_distance", pa.float64())]),
)

# The int32 `words` around a sample of a person's mentions, and their int32 `counts`. `he` and
# `she` count the articles that use that pronoun for the person.
PROFILES = Table(
    "profiles",
    pa.schema(
        {
            "term_id": pa.int32(),
            "period": pa.int32(),
            "words": pa.binary(),
            "counts": pa.binary(),
            "he": pa.int32(),
            "she": pa.int32(),
        }
    ),
)

# Two rows for each name that may be two people, one for each `group` of its articles.
NAMESAKES = Table(
    "namesakes",
    pa.schema(
        {
            "term_id": pa.int32(),
            "group": pa.int32(),
            "share": pa.float64(),
            "section": pa.string(),
            "words": pa.list_(pa.int32()),
        }
    ),
)
