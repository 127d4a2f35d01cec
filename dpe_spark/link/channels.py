"""What the stages of linking send each other."""

import pyarrow as pa

from dpe_spark.link.flow import Channel

_ARTICLE = {"article": pa.uint64()}
_PLACE = _ARTICLE | {"start": pa.int32(), "end": pa.int32()}
_WHEN = {"month": pa.int32(), "day": pa.int32(), "section": pa.string()}
# `name` is the form that the article ties `text` to, and `sex` is what a title says.
_READING = {"text": pa.string(), "name": pa.string(), "sex": pa.int8(), "rule": pa.string()}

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
SPANS = Channel("spans", "article", pa.schema(_PLACE | _READING))
OMITTED = Channel("omitted", "article", pa.schema(_PLACE | {"reason": pa.string()}))

# An appearance stands for all of an article's spans that read alike, so a name that an article
# uses fifty times travels as one row. `block` is a hash of the word that decides the next stage.
_APPEARANCE = (
    _ARTICLE
    | _WHEN
    | _READING
    | {"appearance": pa.int32(), "mentions": pa.int32(), "splits": pa.string()}
    | {"block": pa.uint64()}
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
    pa.schema(_WHEN | _QUESTION | {"block": pa.uint64(), "sex": pa.int8(), "mentions": pa.int64()}),
)

LINKS = Channel(
    "links",
    "article",
    pa.schema(_ARTICLE | {"appearance": pa.int32(), "person_id": pa.string(), "rule": pa.string()}),
)
# How often each person was called what. `form` is null for a short form of a longer name.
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
        }
    ),
)
