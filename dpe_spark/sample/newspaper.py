"""Write the invented newspaper."""

import gzip
import json
import random
import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path

from dpe_spark.sample.cast import POSTS, YEARS, Post
from dpe_spark.sample.phrases import BEATS, DAYS, OPENERS, PLACES, REACTIONS


def invented_articles() -> Iterator[dict[str, str]]:
    """Articles in order of year. Square brackets in `text` mark the names of people."""
    chance = random.Random(0)
    for year in YEARS:
        posts = [post for post in POSTS if year in post.years for _ in range(post.articles)]
        for number, post in enumerate(posts):
            yield {
                "id": f"invented/{year}/{number}",
                "date": str(date(year, 1, 1) + timedelta(chance.randrange(365))),
                "section": BEATS[post.job].section,
                "text": _story(post, chance),
            }


def write_newspaper(folder: Path) -> None:
    """One file of JSON Lines for each year. Files that are there already are left alone."""
    folder.mkdir(parents=True, exist_ok=True)
    for year, articles in groupby(invented_articles(), lambda article: article["date"][:4]):
        plain = (a | {"text": re.sub(r"[][]", "", a["text"])} for a in articles)
        lines = "".join(json.dumps(article) + "\n" for article in plain)
        path = folder / f"invented-{year}.jsonl.gz"
        if not path.exists():
            path.write_bytes(gzip.compress(lines.encode(), mtime=0))


def _story(post: Post, chance: random.Random) -> str:
    def one_of(alternatives: str) -> str:
        return chance.choice(alternatives.split("|"))

    def deed() -> str:
        beat = BEATS[post.job]
        what = " ".join(map(one_of, (beat.verbs, beat.objects, beat.settings)))
        return f"{what} in {one_of(PLACES)} on {one_of(DAYS)}"

    surname = post.person.partition(" ")[2]
    sentences = [f"The {post.job} [{post.person}] {deed()}."]
    for _ in range(chance.randint(3, 6)):
        subject = chance.choice([f"[{surname}]", f"[{surname}]", post.pronoun])
        reaction = one_of(REACTIONS[post.pronoun])
        ending = chance.choice(["", f", and said {post.pronoun} was {reaction}"])
        sentences.append(f"{one_of(OPENERS)}, {subject} {deed()}{ending}.")
    return " ".join(sentences)
