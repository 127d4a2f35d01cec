import csv

import numpy as np
import polars as pl
import pytest
from deltalake import DeltaTable
from gensim.models import KeyedVectors

import dpe_spark
from dpe_spark.export.vectors import distinct_keys


@pytest.fixture(scope="module")
def lake(sample_lake):
    return dpe_spark.open_lake(sample_lake)


@pytest.fixture
def exported(dpe, sample_lake, tmp_path):
    def export(layout):
        out = tmp_path / layout
        code, output, _ = dpe("export", "--lake", sample_lake, "--out", out, "--format", layout)
        assert (code, output.splitlines()) == (0, sorted(map(str, out.iterdir())))
        return out

    return export


def test_gensim_loads_the_same_vectors_and_finds_the_same_neighbours(exported, lake):
    folder = exported("word2vec")
    years = {p: KeyedVectors.load_word2vec_format(folder / f"{p}.txt") for p in lake.periods}
    assert np.array_equal(years["2004"]["Zoë_Marchbanks"], lake.vector("Zoë Marchbanks", 2004))
    nearest = [key.replace("_", " ") for key, _ in years["2004"].most_similar("Bram_Tolliver")]
    assert nearest == lake.neighbours("Bram Tolliver", 2004)["term"].to_pylist()
    assert [p for p, vectors in years.items() if "Oriel_Vantry" in vectors] == ["2005", "2006"]


def test_the_authors_layout_has_u_and_v_in_the_vocabularys_order(exported, lake):
    folder = exported("npz")
    counts = dict(
        line.split("\t") for line in (folder / "vocab.tsv").read_text("utf-8").splitlines()
    )
    assert list(counts) == [term.replace(" ", "_") for term in lake.terms]
    assert int(counts["Oriel_Vantry"]) == len(lake.mentions("Oriel Vantry"))

    row = lake.terms.index("Oriel Vantry")
    u, v = (np.load(folder / f"{factor}05.npz")["data"] for factor in "uv")
    assert len(u) == len(v) == len(counts)
    assert np.array_equal(np.append(u[row], v[row]), lake.vector("Oriel Vantry", 2006))
    assert not np.load(folder / "u00.npz")["data"][row].any()
    by_period = list(csv.DictReader((folder / "counts.csv").read_text("utf-8").splitlines()))[row]
    assert by_period["row"] == str(row)
    assert [p for p in lake.periods if by_period[p] != "0"] == ["2005", "2006"]


def test_polars_joins_the_parquet_files(exported, lake):
    tables = {path.stem: pl.read_parquet(path) for path in exported("parquet").iterdir()}
    [vector] = tables["vectors"].filter(term="Ivo Quill", period="2002")["vector"]
    assert np.array_equal(vector, lake.vector("Ivo Quill", 2002))
    mentions = tables["mentions"].join(tables["people"], "person_id").filter(person="Ivo Quill")
    dated = mentions.join(tables["articles"], left_on="article_id", right_on="id")
    assert len(dated) == len(lake.mentions("Ivo Quill"))
    assert len(tables["changes"]) == len(lake.changes())


def test_keys_are_distinct_and_free_of_white_space():
    terms = ["Dara Fenwick", "Dara\xa0Fenwick", "bell hooks", "bell_hooks"]
    assert distinct_keys(terms) == ["Dara_Fenwick", "Dara_Fenwick#1", "bell_hooks", "bell_hooks#3"]


def test_a_folder_with_files_in_it_is_left_alone(dpe, sample_lake, tmp_path):
    (tmp_path / "2004.txt").write_text("notes")
    code, _, errors = dpe("export", "--lake", sample_lake, "--out", tmp_path)
    assert (code, (tmp_path / "2004.txt").read_text()) == (2, "notes")
    assert "not an empty folder" in errors


def test_deltalake_and_polars_read_every_table_of_the_lake(sample_lake, lake):
    sizes = {}
    for log in sample_lake.glob("*/_delta_log"):
        sizes[log.parent.name] = len(pl.read_delta(log.parent))
        assert len(DeltaTable(log.parent).to_pyarrow_dataset().to_table()) == sizes[log.parent.name]
    assert sizes["articles"] == len(lake.articles())
    assert sizes["mentions"] == len(lake.mentions())
    assert sizes["vectors"] == np.count_nonzero(lake.model.uses)
