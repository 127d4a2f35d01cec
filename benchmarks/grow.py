"""Grow a real corpus into a synthetic one of any size, with a file for each month.

    python -m benchmarks.grow LAKE FOLDER --tokens 200e6 --years 20

Plain copies would be set aside as repeats, and would add no names and no matrix cells. So in each
month rare capitalised words trade places, and a share of the other words give way to words of like
frequency. The text keeps the statistics of news, and loses its sense.
"""

import argparse
import gzip
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

import dpe_spark
from dpe_spark.ingest.tables import RECORDS
from dpe_spark.text.tokens import tokenise

KEPT_WORDS, KEPT_NAMES, SWAPPED_SHARE = 150, 3000, 0.4


class Grower:
    def __init__(self, texts, sections, seed):
        self.tokens, self.sections = tokenise(texts), sections
        self.chance = np.random.default_rng(seed)
        words = self.tokens.words
        commonest_first = np.argsort(-np.bincount(self.tokens.ids), kind="stable")

        def ranked(pattern):
            matches = pc.match_substring_regex(words, pattern).to_numpy(zero_copy_only=False)
            return commonest_first[matches[commonest_first]]

        self.words = ranked(r"^\p{Ll}+$")[KEPT_WORDS:]
        self.names = ranked(r"^\p{Lu}\p{Ll}+$")[KEPT_NAMES:]
        self.ranks = np.full(len(words), -1)
        self.ranks[self.words] = np.arange(len(self.words))

    def articles(self, count):
        tokens, chance = self.tokens, self.chance
        chosen = chance.choice(len(self.sections), count, replace=count > len(self.sections))
        lengths = np.diff(tokens.offsets)[chosen]
        offsets = np.append(0, np.cumsum(lengths))
        places = np.arange(offsets[-1]) + np.repeat(tokens.offsets[chosen] - offsets[:-1], lengths)

        renamed = np.arange(len(tokens.words))
        renamed[self.names] = chance.permutation(self.names)
        ids = renamed[tokens.ids[places]]
        swapped = (self.ranks[ids] >= 0) & (chance.random(len(ids)) < SWAPPED_SHARE)
        near = (self.ranks[ids[swapped]] + KEPT_WORDS) * chance.lognormal(0, 0.3, swapped.sum())
        ids[swapped] = self.words[np.abs(near.astype(int) - KEPT_WORDS) % len(self.words)]

        gaps = pa.array(["", " ", "\n"]).take(tokens.gaps[places])
        pieces = pc.binary_join_element_wise(gaps, tokens.words.take(ids), "")
        texts = pc.utf8_ltrim_whitespace(
            pc.binary_join(pa.ListArray.from_arrays(offsets, pieces), "")
        )
        return zip(texts.to_pylist(), self.sections.take(chosen).to_pylist(), strict=True)


def grow(lake, folder, tokens, years, seed=0):
    model = dpe_spark.open_lake(lake).model
    real = model.store.read(RECORDS, model.latest_ingest.facts["record_builds"])
    real = real.filter(pc.field("reason").is_null()).sort_by("text_hash").combine_chunks()
    grower = Grower(real["text"].chunk(0), real["section"], seed)
    monthly = round(tokens / (12 * years) / (len(grower.tokens.ids) / len(real)))
    folder.mkdir(parents=True, exist_ok=True)
    for month in (f"{2000 + year}-{month:02}" for year in range(years) for month in range(1, 13)):
        lines = (
            {"id": f"{month}/{n}", "date": f"{month}-{n % 28 + 1:02}", "section": s, "text": text}
            for n, (text, s) in enumerate(grower.articles(monthly))
        )
        packed = gzip.compress(b"\n".join(map(orjson.dumps, lines)), compresslevel=1, mtime=0)
        (folder / f"synthetic-{month}.jsonl.gz").write_bytes(packed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", help="holds the real corpus, ingested")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tokens", type=float, default=200e6)
    parser.add_argument("--years", type=int, default=20)
    grow(**vars(parser.parse_args()))
