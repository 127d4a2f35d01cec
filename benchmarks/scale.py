"""A whole job beside spaCy's tagging alone, and then the cost of one more month.

    python -m benchmarks.scale FOLDER NEW_LAKE [--spacy PYTHON]

The folder has a file for each month, as `benchmarks.grow` writes them. All but the last go through
`dpe run` with the defaults, then all of them, then all of them again with nothing new.
"""

import argparse
import os
from pathlib import Path

import pyarrow.compute as pc

import dpe_spark
from benchmarks.runs import COMMAND_LINE, report_run, timed_run
from benchmarks.tagging import SAMPLES, count_tokens, first_characters, read_corpus, run_spacy
from dpe_spark.count.ppmi import Shard, ppmi_rows
from dpe_spark.count.tables import STREAMS
from dpe_spark.count.weighting import Weighting


def report_corpus(lake):
    """The figures that say how hard a synthetic corpus is. Gives its tokens."""
    opened = dpe_spark.open_lake(lake)
    model = opened.model
    link, count = model.build("link").facts, model.build("count").facts
    thinnest = int(model.uses.sum(axis=0).argmin())
    streams = model.store.dataset(STREAMS, model.build("count").id)
    articles = streams.to_batches(["terms"], filter=pc.field("period") == thinnest)
    rows = ppmi_rows(articles, Shard(thinnest, 0, 1), count["terms"], Weighting(window=5))
    cells = sum(pc.sum(pc.binary_length(batch["values"]), min_count=0).as_py() for batch in rows)
    stored = (pc.sum(pc.binary_length(b["terms"])).as_py() for b in streams.to_batches(["terms"]))
    tokens = sum(stored) // 4  # with the repeated passages, which the count leaves out
    print(
        f"Synthetic corpus: {tokens:,} tokens, {len(model.periods)} periods, "
        f"{link['mentions']:,} mentions of {link['people']:,} people, one of them "
        f"{model.uses[0].sum():,} times; {count['terms']:,} terms, {count['people']:,} of them "
        f"people. The thinnest period has {cells // 4:,} PPMI cells by the paper's formula, and "
        f"{opened.ppmi(model.periods[thinnest]).nnz:,} by the default one."
    )
    return tokens


def spacy_seconds(python, file, tokens):
    """For so many tokens on all the cores, supposing that they add up without loss."""
    sample = first_characters(read_corpus(str(file)), SAMPLES["spaCy"])
    rate = count_tokens(sample) / run_spacy(python, [sample])[0]["seconds"]
    print(f"spaCy tags {rate:,.0f} tokens a core-second")
    return tokens / rate / len(os.sched_getaffinity(0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("lake")
    parser.add_argument("--spacy", metavar="PYTHON", help="An interpreter that has spaCy.")
    arguments = parser.parse_args()
    files, lake = sorted(arguments.folder.iterdir()), arguments.lake
    if Path(lake).exists():
        parser.error(f"{lake} exists, and its finished steps would not be timed.")

    whole = report_run("All but the last month", [*COMMAND_LINE, *files[:-1]], lake)
    tokens = report_corpus(lake)
    if arguments.spacy:
        peer = spacy_seconds(arguments.spacy, files[0], tokens)
        print(f"Its tagging alone would take {peer:,.0f} s: {peer / whole:.1f} times the whole job")
    added = report_run("One more month", [*COMMAND_LINE, *files], lake)
    print(f"One more month costs {added / whole:.2f} of the whole job")
    print(f"With nothing new: {timed_run([*COMMAND_LINE, *files], lake).seconds:.1f} s")


if __name__ == "__main__":
    main()
