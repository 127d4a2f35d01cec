import shutil
from datetime import UTC, datetime

import pytest
from selectolax.lexbor import LexborHTMLParser

import dpe_spark


@pytest.fixture
def report(dpe, tmp_path):
    def write(lake, *options):
        out = tmp_path / "new" / "report.html"
        code, output, errors = dpe("report", "--lake", lake, "--out", out, *options)
        assert (code, output) == (0, f"{out}\n"), errors
        return LexborHTMLParser(out.read_text("utf-8"))

    return write


def panels(document):
    return {section.css_first("h3").text(): section for section in document.css("section")}


def cells(section, heading):
    return [cell.text() for cell in section.css(f'[data-heading="{heading}"]')]


def test_it_has_the_papers_tables_and_neither_text_nor_paths(report, sample_lake):
    document = report(sample_lake)
    found = panels(document)
    assert cells(found["Shared surnames"], "Surname") == ["Quill"]
    assert cells(found["Most mentioned"], "Person")[0] == "Marta Kessling"
    assert set(cells(found["Best evidenced first"], "Period")[:2]) == {"2004"}
    assert "counting.window" in cells(found["Settings"], "Setting")
    assert "pyspark" in cells(found["Versions"], "Package")

    passage = dpe_spark.open_lake(sample_lake).evidence("Bram Tolliver", 2004)["passage"][0].as_py()
    assert passage not in document.css_first("main").text()
    assert str(sample_lake.parent) not in document.html
    assert passage in report(sample_lake, "--passages").css_first("main").text()


def test_a_setting_that_names_a_file_is_shown_without_its_folder(report, sample_lake, tmp_path):
    lake = shutil.copytree(sample_lake, tmp_path / "lake")
    model, now = dpe_spark.open_lake(lake).model, datetime.now(UTC)
    files = {
        "linking": {"overrides": "/home/ada/names.toml"},
        "tagging": {"weights": "https://ada:key@store.example/own.npz?key=1", "model": "a/bert"},
    }
    later = {"settings": model.run.settings | files, "started": now, "finished": now}
    model.journal.add_run(model.run.model_copy(update=later))
    section = panels(report(lake))["Settings"]
    shown = dict(zip(cells(section, "Setting"), cells(section, "Value"), strict=True))
    assert shown["linking.overrides"] == '"names.toml"'
    assert (shown["tagging.weights"], shown["tagging.model"]) == ('"own.npz"', '"a/bert"')


def test_neighbours_stand_beside_the_token_models(report, marked_lake):
    section = panels(report(marked_lake, "--person", "ivo quill"))["Ivo Quill"]
    nearest = dpe_spark.open_lake(marked_lake, "tokens").neighbours("quill", 2003, top=6)
    assert cells(section, "Token model: “quill”")[0] == ", ".join(nearest["term"].to_pylist())


def test_evaluations_use_the_answers_given(report, sample_lake, tmp_path):
    (roles := tmp_path / "roles.csv").write_text(
        "role,person,start,end\n"
        "premier,Edwin Harrowgate,2001-01-01,2003-12-31\n"
        "premier,Marta Kessling,2004-01-01,\n"
    )
    (careers := tmp_path / "careers.csv").write_text("person,start\nBram Tolliver,2004-01-01\n")
    (pairs := tmp_path / "pairs.txt").write_text("coach tactics 9\ncoach album 1\nsinger album 8\n")
    found = panels(
        report(sample_lake, "--roles", roles, "--careers", careers, "--similarity", pairs)
    )
    assert set(cells(found["Roles"], "MRR")) == {"1.000"}
    assert cells(found["Careers"], "Model") and cells(found["Word similarity"], "Model")


def test_an_unknown_person_leaves_the_file_as_it_was(dpe, sample_lake, tmp_path):
    (out := tmp_path / "report.html").write_text("the last report")
    code, _, errors = dpe("report", "--lake", sample_lake, "--out", out, "--person", "Ivo Quil")
    assert (code, out.read_text()) == (2, "the last report")
    assert "Did you mean Ivo Quill" in errors
