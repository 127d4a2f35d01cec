"""The link step on Spark, beside the same stages run in one process."""

import pytest

import dpe_spark
from dpe_spark.errors import InputError
from dpe_spark.lake.journal import Journal
from dpe_spark.lake.store import Store
from dpe_spark.link import job
from dpe_spark.link.tables import MENTIONS, OMISSIONS, PEOPLE
from dpe_spark.pipeline import run_steps
from tests.lakes import build_lake
from tests.link.linking import daily, link

SPLIT = 'split = [{name = "Dara Fenwick", label = "goalkeeper", sections = "sport"}]'
OVERRIDES = {"split": [{"name": "Dara Fenwick", "label": "goalkeeper", "sections": "sport"}]}
ARTICLES = [
    *daily("[Dara Fenwick] saved {} shots. Then Fenwick left.", 6, section="sport"),
    *daily("[Dara Fenwick] saw {} rises. Read what [Hollis Brandt] thinks today.", 12),
    *daily("[John Verry] made point {} 🎉 to [Marta Quill].", 5, "2001-06-28"),
    *daily("[John F. Verry] made {} more. (Reporting by [Ann Rook])", 2, "2001-06-28"),
    *daily("[Verry] and Mrs [Quill] met [Tostinho].", 3, "2001-07-01"),
    *daily("They lost at Drumhallow in week {}.", 9),
    {"text": "They won at [Drumhallow]."},
    # Reversed forms are decided by different tasks.
    *({"text": f"[Abe {name}] is [{name} Abe]."} for name in ("Zenji", "Taro", "Kenzo")),
    {"text": "[Zenji Abe] met [Taro Abe] and [Kenzo Abe]."},
]
NEWCOMER = daily(
    "Day {}." + " [Sefa Lindqvar] sang well." * 10 + " Rain fell." * 200, 60, "2002-06-01"
)
ARTICLES += NEWCOMER
TO_LINK = ["ingest", "tag", "link"]


@pytest.fixture(scope="module")
def lake(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("link")
    (folder / "overrides.toml").write_text(SPLIT)
    choices = {"linking": {"overrides": str(folder / "overrides.toml")}}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(job, "task_count", lambda *_: 3)
        return build_lake(folder, ARTICLES, choices, through="link")


def first_link(lake):
    return next(build for build in Journal(Store(lake)).builds if build.step == "link")


def test_tables_equal_those_of_one_process(lake):
    store, expected = Store(lake), link(ARTICLES, OVERRIDES, omit_repeats=True)
    build = first_link(lake)
    for table in (MENTIONS, PEOPLE, OMISSIONS):
        here = getattr(expected, table.name).select(table.schema.names).to_pylist()
        assert sorted(store.read(table, build.id).to_pylist(), key=str) == sorted(here, key=str)
    for fragment in store.dataset(MENTIONS, build.id).get_fragments():
        ids = fragment.to_table()["person_id"].drop_null().to_pylist()
        assert ids == sorted(ids)


def test_facts_say_what_was_linked_and_left_out(lake):
    assert first_link(lake).facts == {
        "articles_read": len(ARTICLES),
        "tasks": 4,
        "mentions": 649,
        "linked": 648,
        "people": 12,
        "mentions_by_rule": {
            "full name": 634,
            "one-word name": 1,
            "ordinary word": 1,
            "prominence": 2,
            "untagged repeat": 6,
            "variant": 5,
        },
        "duplicate_articles": 2,
        "duplicate_characters": 2 * len("Verry and Mrs Quill met Tostinho."),
        "repeated_passages": 12,
        "repeated_characters": 12 * len("Read what Hollis Brandt thinks today."),
        "credits": 2,
    }


def test_a_newcomer_gets_a_stable_id_and_a_vector_and_a_teaser_gets_nothing(lake):
    run_steps(lake, [], {"vocabulary": {"min_count": 5}}, ["count", "train"])
    model = dpe_spark.open_lake(lake)
    (newcomer,) = model.people("2002").to_pylist()
    assert newcomer["person_id"] == link(NEWCOMER[:1]).people["person_id"][0].as_py()
    assert model.vector("Sefa Lindqvar", "2002").any()
    assert not {"Hollis Brandt", "brandt", "thinks"} & set(model.terms)


def test_overrides_outlast_a_rerun_and_never_cause_tagging(lake):
    first = run_steps(lake, [], {}, TO_LINK).builds
    assert first["link"] == first_link(lake)

    path = lake.parent / "overrides.toml"
    path.unlink()
    with pytest.raises(InputError, match=r"overrides\.toml"):
        run_steps(lake, [], {}, TO_LINK)

    path.write_text(SPLIT + '\nnot_people = ["Tostinho"]')
    edited = run_steps(lake, [], {}, TO_LINK).builds
    assert edited["tag"] == first["tag"]
    people = Store(lake).read(PEOPLE, edited["link"].id)["person"].to_pylist()
    assert "Dara Fenwick (goalkeeper)" in people
    assert "Tostinho" not in people


def test_the_token_baseline_has_no_people(lake):
    run = run_steps(lake, [], {"name": "tokens", "linking": {"rules": "none"}}, TO_LINK)
    assert run.settings["linking"]["overrides"] == ""
    assert len(Store(lake).read(MENTIONS, run.builds["link"].id)) == 0
