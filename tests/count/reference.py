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


def count_with_people(articles, counting, people):
    """Terms are ids here, and those below `people` are people."""
    pairs = count_pairs(articles, counting.window)
    for terms in articles:
        for i, person in enumerate(terms):
            for j, other in enumerate(terms):
                if person is not None and person < people and other is not None:
                    pairs[person, other] += extra(j - i, counting)
                    pairs[other, person] += extra(j - i, counting)
    return +pairs


def extra(offset, counting):
    if -counting.window <= offset < 0:
        return counting.title_weight - 1
    return int(counting.window < abs(offset) <= counting.people_window)


def smoothed_ppmi(articles, counting, people):
    uses = Counter(term for terms in articles for term in terms if term is not None)
    extras = sum(extra(offset, counting) for offset in range(-500, 501))
    pmi, squares = {}, sum(count**2 for count in uses.values())
    for (a, b), count in count_with_people(articles, counting, people).items():
        if a == b < people:
            continue
        chance = uses[a] * uses[b] / uses.total()
        if mentions := [uses[term] for term in (a, b) if term < people]:
            prior = counting.prior + counting.prior_per_mention * sum(mentions)
            expected = chance * (2 * counting.window + extras * len(mentions))
            for word in (term for term in (a, b) if term >= people):
                expected *= (uses[word] ** 2 / squares) / (uses[word] / uses.total())
            if (ratio := (count + prior) / (expected + prior)) > 1.05:
                pmi[a, b] = math.log(ratio)
        else:
            pmi[a, b] = math.log(count / chance) - math.log(counting.shift)
    return {pair: value for pair, value in pmi.items() if value > 0}
