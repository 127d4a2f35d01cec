"""The evidence rules' one pass over the texts."""

from itertools import compress, pairwise

import numpy as np
import pyarrow as pa

from dpe_spark.link.articles import Batch
from dpe_spark.link.channels import CAPITALS, OMITTED, PASSAGES, SPANS
from dpe_spark.link.columns import hashes
from dpe_spark.link.credits import find_credits
from dpe_spark.link.flow import Sent
from dpe_spark.link.in_article import tie_names
from dpe_spark.link.names import block, ends_with, parse
from dpe_spark.link.repeats import clear_of, fingerprints
from dpe_spark.link.rules import Omission, Rule
from dpe_spark.link.spotting import Spotted, spot
from dpe_spark.text.sentences import sentence_starts
from dpe_spark.text.tokens import Tokens, tokenise


def read(batch: Batch) -> Sent:
    tokens = tokenise(batch.rows["text"])
    opens = sentence_starts(tokens)
    sentences = np.append(np.flatnonzero(opens), len(opens))
    rows, starts, ends = credits = find_credits(batch.texts, tokens, sentences)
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
    names = list(map(parse, batch.cut(rows, tokens.starts[spotted.lead], ends)))
    ties = [tie for low, high in pairwise(bounds.tolist()) for tie in tie_names(names[low:high])]
    rules = [rule for _, rule in ties]

    # Untagged words count only as a tagged name over again, or as its surname.
    kept = spotted.tagged.copy()
    for span in np.flatnonzero(~kept).tolist():
        low, high = bounds[rows[span] : rows[span] + 2]
        person, rule = ties[span]
        tagged = compress(names[low:high], spotted.tagged[low:high])
        kept[span] = ends_with(person, names[span]) and any(n.key == person.key for n in tagged)
        kept[span] &= rule not in (Rule.AMBIGUOUS, Rule.NO_CLEAR_BEARER, Rule.UNRIVALLED)
        rules[span] = Rule.UNTAGGED_REPEAT
    spans = {
        "article": batch.keys[rows],
        "start": starts,
        "end": ends,
        "text": batch.cut(rows, starts, ends),
        "form": [name.shown for name in names],
        "name": [person.shown for person, _ in ties],
        "sex": [name.titled_sex for name in names],
        "rule": rules,
        "block": hashes([block(person.words[-1]) for person, _ in ties]),
    }
    return pa.table(spans).filter(kept)
