"""The default model's answers and speed, beside the paper's settings, its token model and gensim.

    python -m benchmarks.embeddings LAKE ROLES --pairs FILE... --gensim PYTHON

The lake needs only articles, and is copied first. gensim gets the default model's linked text:
a skip-gram for each period, aligned by Procrustes, and one static CBOW model. Its vectors are
stored in the copy as models, so the same code scores them all.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.linalg import orthogonal_procrustes

import dpe_spark
from benchmarks.counting import best_of
from dpe_spark.cli.app import Format
from dpe_spark.cli.output import show
from dpe_spark.count import job as count
from dpe_spark.count.tables import STREAMS, UNKNOWN
from dpe_spark.count.weighting import weighting_for
from dpe_spark.evaluate.careers import score_careers
from dpe_spark.evaluate.lineup import open_lineup
from dpe_spark.evaluate.roles import score_roles
from dpe_spark.evaluate.sections import Thresholds, score_sections
from dpe_spark.evaluate.sheets import read_posts
from dpe_spark.evaluate.similarity import read_pairs, score_similarity
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.packing import pack
from dpe_spark.lengths import unit_length
from dpe_spark.pipeline import run_steps
from dpe_spark.settings.choices import read_choices, settings_from
from dpe_spark.train import job as train
from dpe_spark.train.tables import VECTORS

HERE = Path(__file__).parent
CONF = HERE.parent / "conf"
OURS = {"default": None, "paper": CONF / "paper.toml", "tokens": CONF / "tokens.toml"}


def time_steps(model):
    """Seconds afresh, from tables in the lake to tables in it."""
    settings, builds = settings_from(model.run.settings), model.run.builds
    context = StepContext(model.store, model.journal, settings, builds, "timed", "timed")

    def count_from_term_ids():
        terms, sizes = len(model.vocabulary), model.uses.sum(axis=0).tolist()
        weighting = weighting_for(settings.counting, terms, model.people_count)
        streams = model.store.dataset(STREAMS, builds["count"].id)
        count.store_ppmi(replace(context, build="again"), streams, sizes, terms, weighting)

    works = count_from_term_ids, lambda: count.run(context), lambda: train.run(context)
    return [best_of(1, work)[0] for work in works]


def train_gensim(model, python, folder):
    """Gives the skip-grams' seconds, which leave out tokenising and writing the texts."""
    periods = range(len(model.periods))
    for period in periods:
        own = pc.field("period") == period
        streams = model.store.read(STREAMS, model.build("count").id, ["terms"], own)["terms"]
        articles = (np.frombuffer(terms, np.int32) for terms in streams.to_pylist())
        text = "".join(" ".join(map(str, ids[ids != UNKNOWN].tolist())) + "\n" for ids in articles)
        (folder / f"period-{period}.txt").write_text(text)
        with (folder / "all.txt").open("a") as everything:
            everything.write(text)
    cores = len(os.sched_getaffinity(0))
    seconds = subprocess.check_output([python, HERE / "embeddings_peer.py", folder, str(cores)])

    def load(name):
        saved = np.load(folder / f"{name}.npz")
        vectors = np.zeros((len(model.vocabulary), saved["vectors"].shape[1]), np.float32)
        vectors[saved["terms"]] = unit_length(saved["vectors"])
        return vectors

    spaces = [load(f"period-{period}") for period in periods]
    for period in periods[1:]:
        spaces[period] @= orthogonal_procrustes(spaces[period], spaces[period - 1])[0]
    store_as_model(model, "gensim skip-gram", spaces)
    store_as_model(model, "gensim static", [load("all")] * len(periods))
    return float(seconds)


def store_as_model(model, name, spaces):
    facts = {"rank": spaces[0].shape[1] // 2}  # readers take a vector for U and V side by side
    build = model.build("train").model_copy(update={"id": name.replace(" ", "-"), "facts": facts})
    for period, space in enumerate(spaces):
        terms = np.flatnonzero(model.uses[:, period])
        vectors = pack(space[terms].ravel(), np.arange(len(terms) + 1) * space.shape[1])
        rows = {"period": np.full(len(terms), period), "term_id": terms, "vector": vectors}
        model.store.append(VECTORS, build.id, pa.table(rows))
    builds = {step: model.build(step) for step in ("ingest", "tag", "link", "count")}
    model.journal.add_run(
        model.run.model_copy(update={"model": name, "builds": builds | {"train": build}})
    )


def report(lineup, roles, pair_files):
    posts, _ = read_posts(roles, ["role", "person", "start", "end"])
    show(score_roles(lineup, posts), Format.TABLE, "Roles")
    offices = list(dict.fromkeys(post.role for post in posts))
    # The defaults were chosen on the first of these halves.
    for title, half in [
        ("first, third, ...", offices[::2]),
        ("second, fourth, ...", offices[1::2]),
    ]:
        rows = score_roles(lineup, [post for post in posts if post.role in half])
        show(rows, Format.TABLE, f"Roles: the file's {title} offices")
    show(score_sections(lineup, Thresholds()), Format.TABLE, "Sections")
    show(score_careers(lineup, posts), Format.TABLE, "Careers: taking up those offices")
    for path in pair_files:
        show(score_similarity(lineup, read_pairs(path)), Format.TABLE, f"Similarity: {path.name}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("roles", type=Path)
    parser.add_argument("--pairs", type=Path, nargs="*", default=[])
    parser.add_argument("--gensim", metavar="PYTHON", help="An interpreter that has gensim.")
    parser.add_argument("--min-count", type=int, default=30, help="Shared by all the models.")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        lake, names = shutil.copytree(arguments.lake, Path(scratch, "lake")), list(OURS)
        for config in OURS.values():
            choices = read_choices(config, [f"vocabulary.min_count={arguments.min_count}"])
            steps = ["ingest", "tag", "link", "count", "train"] + ([] if config else ["analyse"])
            run_steps(lake, [], choices, steps)
        model = dpe_spark.open_lake(lake).model
        counting, whole_step, training = time_steps(model)
        print(f"{model.build('count').facts['tokens']:,} tokens")
        print(f"Counting from term ids {counting:.1f} s, training {training:.1f} s")
        print(f"The whole count step, with tokenising and the vocabulary: {whole_step:.1f} s")
        if arguments.gensim:
            peer = train_gensim(model, arguments.gensim, Path(scratch))
            names += ["gensim skip-gram", "gensim static"]
            print(f"gensim's skip-gram, from the same term ids: {peer:.1f} s")
            print(f"  {peer / (counting + training):.1f} times counting and training")
            print(f"  {peer / (whole_step + training):.1f} times the two whole steps\n")
        report(open_lineup(lake, names), arguments.roles, arguments.pairs)


if __name__ == "__main__":
    main()
