"""Calendar periods. Tables store the month, as `year * 12 + month - 1`; periods follow from it."""

from typing import Literal

PeriodLength = Literal["year", "quarter", "month"]
MONTHS_IN: dict[PeriodLength, int] = {"year": 12, "quarter": 3, "month": 1}


def period_label(number: int, length: PeriodLength) -> str:
    """Name the period `month // MONTHS_IN[length]`: 2016, 2016-Q3 or 2016-07."""
    year, month = divmod(number * MONTHS_IN[length], 12)
    if length == "quarter":
        return f"{year}-Q{month // 3 + 1}"
    return f"{year}-{month + 1:02}" if length == "month" else str(year)
