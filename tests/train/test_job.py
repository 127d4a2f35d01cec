import uuid
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import csr_matrix

from dpe_spark.count.tables import PPMI, VOCABULARY
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.journal import Build, Journal, Run
from dpe_spark.lake.packing import pack, unpack
from dpe_spark.lake.store import Store
from dpe_spark.lengths import unit_length
from dpe_spark.settings.choices import read_choices, settings_from
from dpe_spark.train import facing, job
from dpe_spark.train.solver import Solver
from dpe_spark.train.tables import CHECKPOINTS, VECTORS
from tests.lakes import CONF
from tests.train.dense import random_matrices

TOPICS = np.kron(np.diag([9, 8, 7, 6, 5]), np.ones((6, 6)))
MATRICES = [csr_matrix(y + TOPICS, dtype=np.float32) for y in random_matrices(3, 30)]
WORDS = [f"w{n}" for n in range(30)]


def counted(store, matrices=MATRICES, words=WORDS):
    """Store matrices as the count step does."""
    build = uuid.uuid4().hex
    uses = [[1] * len(matrices)] * len(words)
    terms = {"term_id": range(len(words)), "term": words, "person_id": [None] * len(words)}
    store.append(VOCABULARY, build, pa.table(terms | {"uses": uses}))
    for period, matrix in enumerate(matrices):
        rows = {
            "period": [period] * len(words),
            "term_id": range(len(words)),
            "uses": [1] * len(words),
            "columns": pack(matrix.indices, matrix.indptr),
            "values": pack(matrix.data, matrix.indptr),
        }
        store.append(PPMI, build, pa.table(rows))
    facts = {"terms": len(words), "people": 0, "period_numbers": list(range(len(matrices)))}
    return Build(step="count", id=build, key=build, facts=facts, seconds=0)


def train(store, count, model="default", **choices):
    """Run the step and record it. Gives its facts, and its vectors by period and term."""
    training = {"rank": 5, "epochs": 4, "tolerance": 0, "lambda": 1, "gamma": 1} | choices
    settings = settings_from({"name": model, "training": training})
    journal, build, now = Journal(store), uuid.uuid4().hex, datetime.now(UTC)
    facts = job.run(StepContext(store, journal, settings, {"count": count}, build, count.id))
    builds = {
        "count": count,
        "train": Build(step="train", id=build, key="", facts=facts, seconds=0),
    }
    journal.add_run(
        Run(model=model, started=now, finished=now, settings={}, builds=builds, versions={})
    )
    rows = store.read(VECTORS, build).sort_by([("period", "ascending"), ("term_id", "ascending")])
    vectors = unpack(rows["vector"], np.float32)[0]
    return facts, vectors.reshape(len(count.facts["period_numbers"]), -1, 2 * training["rank"])


def test_a_killed_run_resumes_and_ends_as_if_nothing_had_happened(tmp_path, monkeypatch):
    calm, store = Store(tmp_path / "calm"), Store(tmp_path / "killed")
    expected_facts, expected = train(calm, counted(calm))
    count, epoch, started = counted(store), Solver.epoch, []

    def killed_once_in_the_third(solver, random):
        started.append(random)
        if len(started) == 3:
            raise KeyboardInterrupt
        return epoch(solver, random)

    monkeypatch.setattr(Solver, "epoch", killed_once_in_the_third)
    with pytest.raises(KeyboardInterrupt):
        train(store, count, checkpoint_seconds=0)
    facts, vectors = train(store, count, checkpoint_seconds=0)
    assert len(started) == 3 + 2
    assert facts == expected_facts
    np.testing.assert_array_equal(vectors, expected)


def test_a_short_run_saves_no_checkpoint(tmp_path):
    store = Store(tmp_path)
    train(store, count := counted(store))
    assert store.files(CHECKPOINTS, count.id) == []


def test_training_stops_once_the_objective_settles(tmp_path):
    store = Store(tmp_path)
    facts, _ = train(store, counted(store), epochs=100, tolerance=0.001)
    *earlier, last = (1 - after / before for before, after in pairwise(facts["objectives"]))
    assert last <= 0.001 < min(earlier)


def test_a_model_is_turned_to_face_its_last_one_whatever_the_order_of_terms(tmp_path):
    store, settled = Store(tmp_path), {"epochs": 60, "start": "random", "tau": 5, "gamma": 20}
    _, first = train(store, counted(store), **settled)
    backwards = [matrix[::-1, ::-1].sorted_indices() for matrix in MATRICES]
    count = counted(store, backwards, WORDS[::-1])
    facts, turned = train(store, count, **settled)
    other_facts, unturned = train(store, count, model="other", **settled)

    def distance(vectors):
        return np.linalg.norm(vectors[:, ::-1] - first) / np.linalg.norm(first)

    assert facts["faces"] and not other_facts["faces"]
    assert distance(turned) < 0.1 < 1 < distance(unturned)
    turned, unturned = turned.reshape(-1, 10), unturned.reshape(-1, 10)
    np.testing.assert_allclose(turned @ turned.T, unturned @ unturned.T, atol=1e-3)


def test_the_commonest_words_are_enough_to_face_the_last_model(tmp_path, monkeypatch):
    monkeypatch.setattr(facing, "_WORDS", 26)
    monkeypatch.setattr(job, "_ROW_GROUP", 7)
    store, settled = Store(tmp_path), {"epochs": 60, "start": "random", "tau": 5, "gamma": 20}
    _, first = train(store, counted(store), **settled)
    _, turned = train(store, counted(store), seed=1, **settled)
    assert np.linalg.norm(turned - first) < 0.1 * np.linalg.norm(first)


@pytest.mark.parametrize(("words", "rank"), [(WORDS, 6), ([w.upper() for w in WORDS], 5)])
def test_a_model_of_another_rank_or_vocabulary_is_left_unturned(tmp_path, words, rank):
    store = Store(tmp_path)
    train(store, counted(store))
    facts, _ = train(store, counted(store, words=words), rank=rank)
    assert facts["faces"] is None


@pytest.mark.parametrize("start", ["spectral", "random"])
def test_fifty_epochs_with_a_one_article_year_and_a_word_of_no_pmi_stay_finite(tmp_path, start):
    but_the_last = np.diag(np.arange(30) < 29)
    full = [csr_matrix(but_the_last @ y @ but_the_last, dtype=np.float32) for y in MATRICES]
    one_article = csr_matrix(([4, 4], ([0, 1], [1, 0])), (30, 30), np.float32)
    store = Store(tmp_path)
    count = counted(store, [full[0], one_article, full[1]])
    facts, vectors = train(store, count, epochs=50, rank=40, start=start)
    assert np.isfinite(vectors).all() and vectors[1, :2].any()
    assert len(facts["objectives"]) == 50
    assert np.diff(facts["objectives"]).max() < 1e-6 * facts["objectives"][0]
    directions = unit_length(vectors.reshape(90, -1))
    assert np.abs(directions @ directions.T).max() <= 1 + 1e-6


def test_the_shipped_settings_leave_no_weight_to_the_defaults():
    for name in ("paper", "tokens"):
        settings = settings_from(read_choices(CONF / f"{name}.toml"))
        assert settings.training.model_dump(exclude={"seed", "checkpoint_seconds"}) == {
            "rank": 50,
            "lambda": 10,
            "gamma": 50,
            "tau": 50,
            "people_share": 0,
            "start": "random",
            "epochs": 5,
            "tolerance": 0,
        }
        assert settings_from(settings.model_dump(mode="json")) == settings
