"""The evidence rules' one pass over the texts."""

from itertools import compress

import numpy as np
import pyarrow as pa

from dpe_spark.link.articles import Batch
from dpe_spark.link.channels import CAPITALS, OMITTED, PASSAGES, SPANS
from dpe_spark.link.columns import distinct, hashes
from dpe_spark.link.credits import find_credits
from dpe_spark.link.flow import Sent
from dpe_spark.link.names import block, ends_with, parse
from dpe_spark.link.plain_ties import RULES, tie_articles
from dpe_spark.link.repeats import clear_of, fingerprints
from dpe_spark.link.rules import Omission, Rule
from dpe_spark.link.spotting import Spotted, spot
from dpe_spark.text.sentences import sentence_starts
from dpe_spark.text.tokens import Tokens, tokenise

_UNTIED = (Rule.AMBIGUOUS, Rule.NO_CLEAR_BEARER, Rule.UNRIVALLED, Rule.RUN_TOGETHER)


def read(batch: Batch) -> Sent:
    tokens = tokenise(batch.rows["text"])
    opens = sentence_starts(tokens)
    sentences = np.append(np.flatnonzero(opens), len(opens))
    rows, starts, ends = credits = find_credits(tokens, sentences)
    reason = pa.repeat(Omission.CREDIT.value, len(rows))

    first, stop = tokens.covering(*batch.tags)
    apart = (first < stop) & (first >= np.append(0, stop[:-1]))
    # Staff are left untagged, so that no lone surname in the article is taken for theirs.
    kept = apart & clear_of(first, stop, *tokens.covering(*credits))
    spotted = spot(tokens, opens, first[kept], stop[kept])
    return {
        SPANS: _spans(batch, tokens, spotted),
        CAPITALS: spotted.capitals,
        PASSAGES: fingerprints(batch, tokens, sentences),
        OMITTED: pa.table(
            {"article": batch.keys[rows], "start": starts, "end": ends, "reason": reason}
        ),
    }


def _spans(batch: Batch, tokens: Tokens, spotted: Spotted) -> pa.Table:
    bounds = np.searchsorted(spotted.first, tokens.offsets)
    rows = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    starts, ends = tokens.starts[spotted.first], tokens.ends[spotted.stop - 1]
    spellings, written = distinct(tokens.text(spotted.lead, spotted.stop))
    names, tied, rules = tie_articles(list(map(parse, spellings)), written, bounds)

    # Untagged words count only as a tagged name over again, or as its surname.
    kept = spotted.tagged.copy()
    for span in np.flatnonzero(~kept).tolist():
        low, high = bounds[rows[span] : rows[span] + 2]
        person, tagged = names[tied[span]], compress(written[low:high], spotted.tagged[low:high])
        kept[span] = (
            RULES[rules[span]] not in _UNTIED
            and ends_with(person, names[written[span]])
            and any(names[number].key == person.key for number in tagged)
        )
    rules[~spotted.tagged] = RULES.index(Rule.UNTAGGED_REPEAT)

    shown = pa.array([name.shown for name in names], pa.string())
    spans = {
        "article": batch.keys[rows],
        "start": starts,
        "end": ends,
        "text": tokens.text(spotted.first, spotted.stop),
        "form": shown.take(written),
        "name": shown.take(tied),
        "sex": np.array([name.titled_sex for name in names], np.int8)[written],
        "rule": pa.array(RULES).take(rules),
        "block": hashes([block(name.words[-1]) for name in names])[tied],
    }
    return pa.table(spans).filter(kept)
