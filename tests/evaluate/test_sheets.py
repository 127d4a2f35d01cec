import json
from datetime import date

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, Store

from dpe_spark.errors import InputError
from dpe_spark.evaluate.sheets import read_posts
from tests.lakes import CONF

COLUMNS = "role", "person", "start", "end"
MAYORS = [
    ("mayor", {"Ada Ash", "A. B. Ash"}, date(2001, 3, 14), date(2004, 5, 2)),
    ("mayor", {"Zoë Birch"}, date(2004, 5, 2), date.max),
]
# Invented, in the shape of Wikidata's statements.
GRAPH = """
wd:Q14211 rdfs:label "Mayor"@en, "Maer"@cy .
wd:ada wdt:P31 wd:Q5 ; wdt:P106 wd:Q937857 ; rdfs:label "Ada Ash"@en, "Ada Onnen"@cy ;
  skos:altLabel "A. B. Ash"@en, "Ash"@en ;
  p:P39 [ ps:P39 wd:Q14211 ;
    pqv:P580 [ wikibase:timeValue "2001-03-14T00:00:00Z"^^xsd:dateTime ;
      wikibase:timePrecision 11 ];
    pqv:P582 [ wikibase:timeValue "2004-01-01T00:00:00Z"^^xsd:dateTime ;
      wikibase:timePrecision 9 ]];
  p:P6087 [ pq:P580 "2009-07-01T00:00:00Z"^^xsd:dateTime ],
    [ pq:P580 "2002-07-01T00:00:00Z"^^xsd:dateTime ; wikibase:rank wikibase:DeprecatedRank ] .
wd:zoe wdt:P31 wd:Q5 ; rdfs:label "Zoë Birch"@mul ;
  p:P39 [ ps:P39 wd:Q14211 ;
    pqv:P580 [ wikibase:timeValue "2004-05-01T00:00:00Z"^^xsd:dateTime ;
      wikibase:timePrecision 10 ]].
wd:club p:P286 [ ps:P286 wd:ada ; pq:P580 "2006-01-01T00:00:00Z"^^xsd:dateTime ],
  [ ps:P286 wd:zoe ; pq:P580 "2008-01-01T00:00:00Z"^^xsd:dateTime ] .
"""


@pytest.fixture
def read(tmp_path):
    def read(content, columns=COLUMNS):
        path = tmp_path / "posts"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        posts, _ = read_posts(path, columns)
        return [(p.role, set(p.spellings), p.held.first, p.held.stop) for p in posts]

    return read


def ask_the_graph(name, form):
    queries = {path.stem: path.read_text() for path in (CONF / "wikidata").glob("*.rq")}
    prefixes = [line for q in queries.values() for line in q.splitlines() if "PREFIX" in line]
    store = Store()
    xsd = "PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>"
    store.load("\n".join([*prefixes, xsd, GRAPH]), RdfFormat.TURTLE)
    return store.query(queries[name]).serialize(format=getattr(QueryResultsFormat, form))


@pytest.mark.parametrize("form", ["CSV", "TSV", "JSON"])
def test_the_shipped_queries_give_what_the_commands_read(read, form):
    assert read(ask_the_graph("office-holders", form)) == [
        ("mayor", {"Ada Ash", "A. B. Ash"}, date(2001, 3, 14), date(2005, 1, 1)),
        ("mayor", {"Zoë Birch"}, date(2004, 5, 1), date.max),
    ]
    coaches = read(ask_the_graph("players-turned-coaches", form), ["person", "start"])
    assert coaches == [("", {"Ada Ash"}, date(2006, 1, 1), date.max)]


@pytest.mark.parametrize(
    "content",
    [
        "role,person,start,end\nmayor,Ada Ash|A. B. Ash,2001-03-14,2004-05-02\n"
        "mayor,Zoë Birch,2004-05-02",
        "\ufeffMayors\r\n\r\nName;Office;Start date;End date\r\n"
        "Ada Ash | A. B. Ash;Mayor;14/03/2001;02/05/2004\r\n;;;\r\n"
        "Zoë Birch;MAYOR;2 May 2004;Present\r\nCy Cedar;Mayor;;\r\n",
        "person\tpersonLabel\troleLabel\tstart\tend\n"
        "http://www.wikidata.org/entity/Q1\tAda Ash|A. B. Ash\tmayor\t2001-03-14T00:00:00Z\t"
        "2004-05-02T00:00:00Z\n"
        "http://www.wikidata.org/entity/Q2\tZoë Birch\tmayor\t2004-05-02T00:00:00Z\t\n",
        json.dumps(
            [
                dict(zip(COLUMNS, row, strict=False))
                for row in [
                    ("mayor", "Ada Ash|A. B. Ash", "2001-03-14", "2004-05-02"),
                    ("mayor", "Zoë Birch", "2004-05-02"),
                ]
            ]
        ),
    ],
)
def test_a_table_is_read_however_it_is_saved(read, content):
    assert read(content) == MAYORS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no row has a start date"),
        (b"role,person,start,end\nmayor,Zo\xeb,2001,", "not UTF-8"),
        ("job,who\nmayor,Ada", "needs the columns role, person, start, end, and has: job, who"),
        ("role,person,start,end\nmayor,Ada,soon,", "'soon' in line 2 is not a date"),
        ("role,person,start,end\nmayor,Ada,01/02/2003,", "line 2 could have the day or the month"),
        ("role,person,start,end\nmayor,Ada,2005,2001", "line 2 ends"),
        ("role,person,start,end\nmayor,,2005,", "line 2 has no person"),
        ("role,person,start,end\nmayor,Ash, Ada,2005,2006", "line 2 has more cells"),
        ('{"results": {"bindings": [ java.util.concurrent.TimeoutException', "times out"),
        ('{"boolean": true}', "not a list of rows"),
    ],
)
def test_a_table_that_cannot_be_read_gets_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
