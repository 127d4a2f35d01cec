"""Why a mention was linked, or was not: the values of the column `rule`."""

from enum import StrEnum


class Rule(StrEnum):
    # The paper's.
    EQUAL_NAME = "equal name"
    EARLIER_MENTION = "earlier mention"
    MONTH = "month"
