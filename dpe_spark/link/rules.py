"""Why a mention was linked, or was not: the values of the column `rule`."""

from enum import StrEnum


class Rule(StrEnum):
    # The paper's.
    EQUAL_NAME = "equal name"
    EARLIER_MENTION = "earlier mention"
    MONTH = "month"

    # Decided inside the article.
    FULL_NAME = "full name"
    VARIANT = "variant"
    SURNAME = "surname"
    PART_OF_NAME = "part of name"
    LATER_FULL_NAME = "later full name"
    UNTAGGED_REPEAT = "untagged repeat"

    # Decided with the other articles.
    UNRIVALLED = "unrivalled full name"
    PROMINENCE = "prominence"
    ONE_WORD_NAME = "one-word name"
    OVERRIDE = "override"

    # Left unlinked.
    AMBIGUOUS = "ambiguous"
    NO_CLEAR_BEARER = "no clear bearer"
    ORDINARY_WORD = "ordinary word"
    RUN_TOGETHER = "run together"
    NO_PERSON = "no person by override"


# No other article, and no override, can say who these mean.
UNDECIDABLE = (Rule.AMBIGUOUS, Rule.RUN_TOGETHER)


class Omission(StrEnum):
    """Why text is not news: the values of the column `reason`."""

    CREDIT = "credit"
    DUPLICATE = "duplicate article"
    REPEATED = "repeated passage"
