import pytest

from dpe_spark.ask.group_files import read_groups
from dpe_spark.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "person,group\nIvo Quill,sport\nZoë Marchbanks,music\nKofi Adjekum,sport",
        "\ufeffGroup;Name\r\nsport;Ivo Quill\r\nmusic;Zoë Marchbanks\r\n"
        ";\r\nSport ;Kofi Adjekum\r\n",
        "My list, 2004\n\nperson\tage\tgroup\nIvo Quill\t3\tsport\n\nKofi Adjekum\t\tsport\n"
        '"Zoë Marchbanks"\t5\tmusic\n',
    ],
)
def test_a_file_gives_the_same_groups_however_it_was_saved(tmp_path, text):
    (tmp_path / "groups.csv").write_bytes(text.encode())
    expected = {"sport": ["Ivo Quill", "Kofi Adjekum"], "music": ["Zoë Marchbanks"]}
    assert read_groups(tmp_path / "groups.csv") == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "has 0"),
        (b"Ivo Quill,sport\n", "needs the columns"),
        (b"person,group\nIvo Quill,sport\n", "two groups, and has 1"),
        (b"person,group\nA,x\nB,y\nC,z\n", "two groups, and has 3"),
        (b"person,group\nA,x\nB\n", "line 3 has no group"),
        (b"person,group\nQuill, Ivo,x\n", "line 2 has more cells"),
        ("person,group\nZoë,x".encode("latin-1"), "UTF-8"),
        (None, "Cannot read"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "groups.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_groups(tmp_path / "groups.csv")
