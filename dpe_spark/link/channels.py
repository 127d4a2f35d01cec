"""What the stages of linking send each other."""

import pyarrow as pa

from dpe_spark.lake.parcels import Channel

_ARTICLE = {"article": pa.uint64()}
_PLACE = _ARTICLE | {"start": pa.int32(), "end": pa.int32()}
_WHEN = {"month": pa.int32(), "day": pa.int32(), "section": pa.string()}
# `form` is what a span calls someone, `name` what its article ties that to, and `sex` what a
# title says. `block` is a hash that all the names share which must be decided together.
_READING = {
    "form": pa.string(),
    "name": pa.string(),
    "sex": pa.int8(),
    "rule": pa.string(),
    "block": pa.uint64(),
}

# `article` is a hash of `article_id`. `splits` lists the overrides' splits that the article fits.
ARTICLES = Channel(
    "articles",
    "article",
    pa.schema(
        _ARTICLE
        | _WHEN
        | {"article_id": pa.string(), "characters": pa.int32(), "splits": pa.string()}
    ),
)
SPANS = Channel("spans", "article", pa.schema(_PLACE | _READING | {"text": pa.string()}))
# Capitalised words, and pairs of them, outside any name.
CAPITALS = Channel(
    "capitals",
    "block",
    pa.schema({"block": pa.uint64(), "spelling": pa.uint64(), "uses": pa.int64()}),
)

# Hashes of sentences and of the texts that hold them. A whole text is a passage too.
PASSAGES = Channel(
    "passages",
    "passage",
    pa.schema(_PLACE | {"passage": pa.uint64(), "text": pa.uint64(), "day": pa.int32()}),
)
# Sentences that the article `source` had first.
ECHOES = Channel("echoes", "article", pa.schema(_PLACE | {"source": pa.uint64()}))
OMITTED = Channel("omitted", "article", pa.schema(_PLACE | {"reason": pa.string()}))
FINAL_OMISSIONS = Channel(
    "final omissions",
    "article",
    pa.schema(_PLACE | {"article_id": pa.string(), "reason": pa.string()}),
)

# An appearance stands for all of an article's spans that read alike, so a name that an article
# uses fifty times travels as one row. `company` is the block of the article's most mentioned other
# name, or 0.
_APPEARANCE = (
    _ARTICLE
    | _WHEN
    | _READING
    | {"appearance": pa.int32(), "mentions": pa.int32(), "splits": pa.string()}
    | {"company": pa.uint64()}
)
APPEARANCES = Channel("appearances", "block", pa.schema(_APPEARANCE))
KEPT_SPANS = Channel(
    "kept spans", "article", pa.schema(_PLACE | {"text": pa.string(), "appearance": pa.int32()})
)

# Appearances that other articles must decide, and the people who could be meant by each `word`.
_QUESTION = {"word": pa.string(), "person": pa.string()}
QUESTIONS = Channel("questions", "block", pa.schema(_APPEARANCE | _QUESTION))
BEARERS = Channel(
    "bearers",
    "block",
    pa.schema(
        _WHEN
        | _QUESTION
        | {"block": pa.uint64(), "sex": pa.int8(), "mentions": pa.int64(), "articles": pa.int64()}
    ),
)

LINKS = Channel(
    "links",
    "article",
    pa.schema(_ARTICLE | {"appearance": pa.int32(), "person_id": pa.string(), "rule": pa.string()}),
)
# How often each person was mentioned, and how often by a `form` that could be their display name.
USES = Channel(
    "uses",
    "owner",
    pa.schema(
        {
            "owner": pa.uint64(),
            "person_id": pa.string(),
            "form": pa.string(),
            "month": pa.int32(),
            "mentions": pa.int64(),
            "in_full": pa.int64(),
        }
    ),
)
