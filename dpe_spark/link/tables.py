"""The tables that link writes."""

import re

import pyarrow as pa

from dpe_spark.lake.parcels import PARCEL
from dpe_spark.lake.store import Table

# Sorted by `person_id`, which is null where `rule` says why the name was left unlinked.
# Mentions start and end on token boundaries, and overlap neither each other nor an omission.
MENTIONS = Table(
    "mentions",
    pa.schema(
        {
            "article_id": pa.string(),
            "month": pa.int32(),
            "section": pa.string(),
            "start": pa.int32(),
            "end": pa.int32(),
            "text": pa.string(),
            "person_id": pa.string(),
            "rule": pa.string(),
        }
    ),
)

PERSON_ID = re.compile("[0-9a-f]{16}")

# `keys` are the folded names that find the person. `month_mentions` runs beside `months`.
PEOPLE = Table(
    "people",
    pa.schema(
        {
            "person_id": pa.string(),
            "person": pa.string(),
            "mentions": pa.int64(),
            "keys": pa.list_(pa.string()),
            "months": pa.list_(pa.int32()),
            "month_mentions": pa.list_(pa.int32()),
        }
    ),
)

# Stretches of text that are not news, and that no later step counts.
OMISSIONS = Table(
    "omissions",
    pa.schema(
        {"article_id": pa.string(), "start": pa.int32(), "end": pa.int32(), "reason": pa.string()}
    ),
)

# What reading one stretch of texts sent. Its `build` is a digest of the articles and of how they
# were read, and READINGS_USED lists the ones that a link build drew on. No query needs either.
READINGS = Table("readings", PARCEL)
READINGS_USED = Table("readings_used", pa.schema({"key": pa.string()}))
