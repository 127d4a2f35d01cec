"""The evidence rules beside the paper's, in one process.

    python -m benchmarks.linking LAKE [--gold FILE] [--top 200]

The lake need only be ingested. Its articles are tagged with `fast` and linked, and the two CPU
times compared. Then the masking trial cuts the full names of every tenth article down to their
last words, and sees whom those are linked to. `--gold` adds B-cubed on a labelled file, and
`--top` prints the most mentioned people, to be read for non-people and duplicates.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from dpe_spark.ingest.tables import ARTICLES, RECORDS
from dpe_spark.lake.journal import Journal
from dpe_spark.lake.store import Store
from dpe_spark.link.articles import TAGGED
from dpe_spark.link.columns import hashes
from dpe_spark.link.linker import Linker
from dpe_spark.link.people_in_texts import link_here, tag_here
from dpe_spark.link.scoring import score_linking
from dpe_spark.settings.link import Linking
from dpe_spark.tag.labelled import read_labelled
from dpe_spark.text.folding import fold

RULES = ("evidence", "paper")


def read_articles(lake):
    store = Store(lake)
    ingest = Journal(store).last_build("ingest")
    articles = store.read(ARTICLES, ingest.id)
    records = store.read(RECORDS, ingest.facts["record_builds"], ["text_hash", "text"])
    texts = records["text"].take(pc.index_in(articles["text_hash"], records["text_hash"]))
    days = articles["published"].cast(pa.date32()).cast(pa.int32())
    columns = {column: articles[column] for column in ("id", "month", "section")}
    return pa.table(columns | {"day": days, "text": texts}).combine_chunks()


def timed(work, articles):
    """After a small run that loads the compiled code."""
    with threadpool_limits(1):
        work(articles[:50])
        began = time.process_time()
        return work(articles), time.process_time() - began


def mask(articles, fold_number=0):
    """The articles with a tenth masked, and the full name that each cut-down span had."""
    chosen = hashes(articles["id"]) % 10 == fold_number
    rows, truth = articles.filter(chosen).to_pylist(), {}
    for row in rows:
        text, done, spans = "", 0, []
        for start, end in zip(row["starts"], row["ends"], strict=True):
            words = row["text"][start:end].split()
            text += row["text"][done:start]
            if len(words) > 1:
                truth[row["id"], len(text)] = fold(" ".join(words))
            spans.append((len(text), len(text) + len(words[-1])))
            text, done = text + words[-1], end
        row["text"] = text + row["text"][done:]
        row["starts"], row["ends"] = [s for s, _ in spans], [e for _, e in spans]
    return pa.concat_tables([articles.filter(~chosen), pa.Table.from_pylist(rows, TAGGED)]), truth


def judge(linked, truth):
    """A link is right if one of the person's names has the masked one's first and last word.

    A surname that is made a person by itself counts as no link, under either set of rules.
    """
    keys = dict(zip(*linked.people.select(["person_id", "keys"]).to_pydict().values(), strict=True))
    masked = pc.field("article_id").isin(sorted({article for article, _ in truth}))
    verdicts = Counter()
    for row in linked.mentions.filter(masked & pc.field("person_id").is_valid()).to_pylist():
        name = truth.get((row["article_id"], row["start"]))
        if name and fold(row["person"]) != fold(row["text"]):
            ends = {(words[0], words[-1]) for words in map(str.split, keys[row["person_id"]])}
            verdicts["right" if (name.split()[0], name.split()[-1]) in ends else "wrong"] += 1
    return verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("--gold", type=Path)
    parser.add_argument("--top", type=int, default=0)
    arguments = parser.parse_args()

    for rules in RULES if arguments.gold else ():
        linker = Linker(Linking(rules=rules), omit_repeats=False)
        print(f"B-cubed, {rules}: {score_linking(read_labelled(arguments.gold), linker)}")

    articles, tagging = timed(tag_here, read_articles(arguments.lake))
    linked, linking = timed(lambda rows: link_here(rows, Linker()), articles)
    print(
        f"{len(linked.mentions):,} mentions. CPU seconds: tagging {tagging:.1f}, "
        f"linking {linking:.1f}, ratio {linking / tagging:.2f}"
    )

    masked, truth = mask(articles)
    ours, papers = (judge(link_here(masked, Linker(Linking(rules=r))), truth) for r in RULES)
    print(f"Of {len(truth):,} masked names:")
    for verdict in ("right", "wrong"):
        ratio = ours[verdict] / max(papers[verdict], 1)
        print(f"  {verdict}: {ours[verdict]:,}, paper {papers[verdict]:,}, ratio {ratio:.3f}")

    ranked = linked.people.sort_by([("mentions", "descending"), ("person", "ascending")])
    for rank, row in enumerate(ranked[: arguments.top].to_pylist(), 1):
        print(f"{rank:4} {row['mentions']:9,} {row['person']}")


if __name__ == "__main__":
    main()
