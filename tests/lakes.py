"""Build small lakes whose names are known, so that a test does not depend on a tagger."""

import json
import re
from pathlib import Path

import pyarrow as pa

import dpe_spark
from dpe_spark.ingest.tables import ARTICLES
from dpe_spark.lake.store import Store
from dpe_spark.pipeline import STEPS, run_steps
from dpe_spark.sample.newspaper import invented_articles
from dpe_spark.settings.choices import settings_from
from dpe_spark.tag.engines import tagger_fingerprint
from dpe_spark.tag.tables import TAGS

ROOT = Path(__file__).parents[1]
CONF = ROOT / "conf"


def unmark(marked):
    """`[Ivo Quill] won` gives the text without brackets, and the starts and ends of its names."""
    found = list(re.finditer(r"\[(.*?)\]", marked))
    starts = [match.start() - 2 * n for n, match in enumerate(found)]
    ends = [start + len(match[1]) for start, match in zip(starts, found, strict=True)]
    return re.sub(r"\[(.*?)\]", r"\1", marked), starts, ends


def write_dump(path, articles):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(json.dumps(article) for article in articles))
    return str(path)


def build_lake(folder, articles, choices=None, through=STEPS[-1]):
    """Run the real steps on articles whose `text` has its names in brackets. Gives the lake."""
    lake, choices = folder / "lake", choices or {}
    articles = [{"id": f"a{n}", "date": "2001-06-01"} | a for n, a in enumerate(articles)]
    plain = [article | {"text": unmark(article["text"])[0]} for article in articles]
    run = run_steps(lake, [write_dump(folder / "dump.jsonl", plain)], choices, ["ingest"])

    store = Store(lake)
    stored = store.read(ARTICLES, run.builds["ingest"].id).to_pylist()
    marked = {article["id"]: article["text"] for article in articles}
    names = {row["text_hash"]: unmark(marked[row["id"]])[1:] for row in stored}
    rows = [{"text_hash": key, "starts": s, "ends": e} for key, (s, e) in names.items()]
    tagger = tagger_fingerprint(settings_from(choices).tagging)
    store.append(TAGS, tagger, pa.Table.from_pylist(rows, TAGS.schema))

    run_steps(lake, [], choices, STEPS[: STEPS.index(through) + 1])
    return lake


def contents(lake, model="default"):
    """All that must be exactly equal in two lakes of the same articles and settings."""
    opened = dpe_spark.open_lake(lake, model)
    matrices = {period: opened.ppmi(period) for period in opened.periods}
    return {
        "articles": opened.articles().select(["id", "published", "section"]).to_pylist(),
        "mentions": opened.mentions().to_pylist(),
        "people": opened.people().to_pylist(),
        "terms": opened.terms,
        "ppmi": {
            period: [part.tobytes() for part in (matrix.indptr, matrix.indices, matrix.data)]
            for period, matrix in matrices.items()
        },
    }


def few_invented_articles(every):
    return [a | {"text": unmark(a["text"])[0]} for a in list(invented_articles())[::every]]
