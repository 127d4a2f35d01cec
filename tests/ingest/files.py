"""Save a few invented articles in many forms, and read files without Spark."""

import csv
import io
import json

from dpe_spark.ingest.reading import FileReport, read_file
from dpe_spark.ingest.sources import list_sources
from dpe_spark.settings.choices import settings_from

ARTICLES = [
    {
        "id": "a",
        "date": "2019-06-03",
        "section": "world",
        "text": "José Quill said “no”; and left.",
    },
    {"id": "b", "date": "2019-06-25", "section": "sport", "text": 'Zoë won £5, "easily".\n\nWell.'},
    {"id": "c", "date": "2019-12-11", "section": "arts", "text": " Müller’s play: 1 < 2 & so on "},
]


def json_lines(records=ARTICLES):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def table(records=ARTICLES, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, records[0], **{"lineterminator": "\n"} | dialect)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def save(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


class Read:
    """What the reader makes of one input."""

    def __init__(self, path, contents=None, timezone="UTC", **ingest):
        if contents is not None:
            save(path, contents)
        settings = settings_from({"timezone": timezone, "ingest": ingest})
        self.rows, self.failure = [], None
        for source in list_sources([str(path)], lake="/no/lake"):
            report = FileReport()
            rows = list(read_file(source, settings, report))
            assert len(rows) == report.stored + report.rejected.total()
            self.rows += rows
            self.failure = self.failure or report.failure
        self.stored = [row for row in self.rows if "reason" not in row]
        self.rejects = [row for row in self.rows if "reason" in row]

    def column(self, name):
        assert self.failure is None
        return [row[name] for row in self.stored]

    @property
    def articles(self):
        """In the form of `ARTICLES`."""
        dates = [str(moment.date()) for moment in self.column("published")]
        return [
            {"id": row["id"], "date": date, "section": row["section"], "text": row["text"]}
            for row, date in zip(self.stored, dates, strict=True)
        ]
