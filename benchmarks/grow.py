"""Grow a real corpus into a synthetic one of any size, with a gzipped file for each month.

    python -m benchmarks.grow LAKE FOLDER [--share 0.1] [--crowded]

The full size is the paper's. Plain copies would be set aside as repeats, and would add no names
and no matrix cells. So each month has its own stand-ins for the rarer capitalised words, and a
share of the other words give way to words of like frequency. The text keeps the statistics of
news, and loses its sense.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from scipy.optimize import brentq
from scipy.special import softmax
from xopen import xopen

import dpe_spark
from dpe_spark.ingest.tables import RECORDS
from dpe_spark.text.tokens import tokenise

# A mention counts as one token and a month is held back, so a few more than the paper's 1.65e9.
ARTICLES, TOKENS, YEARS = 2_021_947, 1.69e9, 20
KEPT_WORDS, KEPT_NAMES, SWAPPED_SHARE = 150, 8000, 0.4


class Grower:
    def __init__(self, texts, sections):
        self.tokens, self.sections = tokenise(texts), sections
        words = self.tokens.words
        commonest_first = np.argsort(-np.bincount(self.tokens.ids), kind="stable")

        def ranked(pattern):
            matches = pc.match_substring_regex(words, pattern).to_numpy(zero_copy_only=False)
            return commonest_first[matches[commonest_first]]

        self.words = ranked(r"^\p{Ll}+$")[KEPT_WORDS:]
        self.names = ranked(r"^\p{Lu}\p{Ll}+$")[KEPT_NAMES:]
        self.ranks = np.full(len(words), -1)
        self.ranks[self.words] = np.arange(len(self.words))
        self.lengths = np.diff(self.tokens.offsets)
        self.odds = odds_for_mean(self.lengths, TOKENS / ARTICLES)

    def articles(self, count, chance):
        tokens = self.tokens
        chosen = chance.choice(len(self.lengths), count, p=self.odds)
        lengths = self.lengths[chosen]
        offsets = np.append(0, np.cumsum(lengths))
        places = np.arange(offsets[-1]) + np.repeat(tokens.offsets[chosen] - offsets[:-1], lengths)

        renamed = np.arange(len(tokens.words))
        renamed[self.names] = near(self.names, np.arange(len(self.names)), KEPT_NAMES, chance)
        ids = renamed[tokens.ids[places]]
        swapped = (self.ranks[ids] >= 0) & (chance.random(len(ids)) < SWAPPED_SHARE)
        ids[swapped] = near(self.words, self.ranks[ids[swapped]], KEPT_WORDS, chance)

        gaps = pa.array(["", " ", "\n"]).take(tokens.gaps[places])
        pieces = pc.binary_join_element_wise(gaps, tokens.words.take(ids), "")
        texts = pc.binary_join(pa.ListArray.from_arrays(offsets, pieces), "")
        sections = self.sections.take(chosen).to_pylist()
        return zip(pc.utf8_ltrim_whitespace(texts).to_pylist(), sections, strict=True)


def near(ranked, ranks, commoner, chance):
    """Words of about these ranks, in a list that leaves out so many commoner ones."""
    moved = (ranks + commoner) * chance.lognormal(0, 0.3, len(ranks))
    return ranked[np.abs(moved.astype(int) - commoner) % len(ranked)]


def odds_for_mean(lengths, mean):
    """Chances of drawing each article, tilted until the mean length is right."""

    def odds(power):
        return softmax(power * np.log(lengths))

    if not lengths.min() < mean < lengths.max():
        raise SystemExit(
            f"The corpus needs articles both shorter and longer than {mean:.0f} tokens."
        )
    return odds(brentq(lambda power: odds(power) @ lengths - mean, -20, 20))


def grow(lake, folder, share, crowded, seed):
    model = dpe_spark.open_lake(lake).model
    real = model.store.read(RECORDS, model.latest_ingest.facts["record_builds"])
    real = real.filter(pc.field("reason").is_null()).sort_by("text_hash").combine_chunks()
    grower = Grower(real["text"].chunk(0), real["section"])
    folder.mkdir(parents=True, exist_ok=True)
    weights = np.ones(12 * YEARS)
    weights[:12] = YEARS - 1 if crowded else 1
    counts = np.round(share * ARTICLES * weights / weights.sum()).astype(int)

    def write(number):
        month = f"{2000 + number // 12}-{number % 12 + 1:02}"
        count, chance = counts[number], np.random.default_rng([seed, number])
        with xopen(folder / f"synthetic-{month}.jsonl.gz", "wb", threads=0) as file:
            for n, (text, section) in enumerate(grower.articles(count, chance)):
                row = {"id": f"{month}/{n}", "date": f"{month}-{n % 28 + 1:02}"}
                file.write(orjson.dumps(row | {"section": section, "text": text}) + b"\n")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, range(12 * YEARS)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", help="holds the real corpus, ingested")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--share", type=float, default=1, help="of the paper's size")
    parser.add_argument("--crowded", action="store_true", help="give one year half the articles")
    parser.add_argument("--seed", type=int, default=0)
    grow(**vars(parser.parse_args()))
