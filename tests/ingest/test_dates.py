from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from dpe_spark.ingest.dates import Dates
from dpe_spark.ingest.records import UnreadableFile

MOMENT = datetime(2019, 6, 25, 14, 30, tzinfo=UTC)


def read(value, others=(), order=None, zone=UTC):
    return Dates(zone, order, lambda: [value, *others]).read(value)


@pytest.mark.parametrize(
    "value",
    [
        "2019-06-25T14:30:00Z",
        " 2019-06-25 14:30 ",
        "2019-06-25T16:30:00.000+0200",
        "2019-06-25 14:30:00 UTC",
        "2019/06/25 14:30",
        "20190625143000",
        201906251430,
        201906251430.0,
        "Tue, 25 Jun 2019 14:30:00 GMT",
        "Tue, 25 Jun 2019 10:30:00 -0400",
        "Tue Jun 25 14:30:00 +0000 2019",
        "Tue Jun 25 2019 15:30:00 GMT+0100 (British Summer Time)",
        "25th June 2019 15:30 BST",
        "June 25, 2019 at 10:30 AM EDT",
        "25-Jun-19 14:30",
        "25.06.2019 14:30",
        "6/25/19 2:30 PM",
        1561473000,
        "1561473000000",
        1561473000.0,
        datetime(2019, 6, 25, 14, 30),
    ],
)
def test_usual_spellings(value):
    assert read(value) == MOMENT


@pytest.mark.parametrize("value", [20190625, "2019-6-25", "25 June 2019", date(2019, 6, 25)])
def test_a_day_begins_in_the_chosen_zone(value):
    assert read(value, zone=ZoneInfo("Asia/Tokyo")) == datetime(2019, 6, 24, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    "value",
    [
        *("soon", "2019", "June 25", "Tuesday", "14:30", "2019-02-30", "31/31/2019", "25/06"),
        *("2019-25-06", "0001-01-01", "9999-12-31", "25 June 2019 14:30 IST", 43641, 0, True),
    ],
)
def test_what_is_not_a_whole_date_is_not_completed(value):
    assert read(value) is None


def test_the_files_other_dates_tell_an_hour_from_a_unix_time():
    assert read("2019062514", [1561473000, None]) == MOMENT.replace(minute=0)
    times = [2019069999, 2019077777, 2019088888]
    assert read("2019062514", times) == datetime.fromtimestamp(2019062514, UTC)


def test_the_files_other_dates_settle_day_and_month():
    assert read("03/06/2019", ["25/06/2019", "99/99/2019", None]).month == 6
    assert read("03/06/2019", ["06/25/2019"]).month == 3
    assert read("06/06/2019").month == 6


@pytest.mark.parametrize(
    ("value", "others"),
    [
        ("03/06/2019", ["04/06/2019", "2019-06-25"]),
        ("03/06/2019", ["25/06/2019", "06/25/2019"]),
        ("Monday, 3.6.2019 10:00", []),
        ("19-06-25", []),
    ],
)
def test_day_and_month_are_never_guessed(value, others):
    with pytest.raises(UnreadableFile, match=r"ingest\.date_order=dmy"):
        read(value, others)


def test_the_setting_settles_them_and_is_never_overruled():
    assert read("03/06/2019", order="dmy").month == 6
    assert read("03/06/2019", order="mdy").month == 3
    assert read("19-06-25", order="ymd").year == 2019
    assert read("06/25/2019", order="dmy") is None
