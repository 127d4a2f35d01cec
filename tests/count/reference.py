"""Counting and PPMI as plain loops."""

import math
from collections import Counter


def count_pairs(articles, window):
    """Articles are lists of terms, with None for a token outside the vocabulary."""
    pairs = Counter()
    for terms in articles:
        for i, term in enumerate(terms):
            for j, other in enumerate(terms):
                if 0 < abs(i - j) <= window and term is not None and other is not None:
                    pairs[term, other] += 1
    return pairs


def ppmi(articles, window):
    uses = Counter(term for terms in articles for term in terms if term is not None)
    pmi = {
        (a, b): math.log(count * uses.total() / (uses[a] * uses[b]))
        for (a, b), count in count_pairs(articles, window).items()
    }
    return {pair: value for pair, value in pmi.items() if value > 0}
