"""gensim's side of `benchmarks.queries`: python queries_peer.py VECTORS.npy QUERIES."""

import statistics
import sys
import time

import numpy as np


def milliseconds(questions):
    """The median time of the questions, once the first has been asked."""
    questions[0]()
    times = []
    for question in questions:
        began = time.perf_counter()
        question()
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def main():
    from gensim.models import KeyedVectors

    vectors = np.load(sys.argv[1])
    keys = [f"term {row}" for row in range(len(vectors))]
    model = KeyedVectors(vectors.shape[1])
    model.add_vectors(keys, vectors)
    asked = keys[: int(sys.argv[2])]
    print(milliseconds([lambda key=key: model.most_similar(key, topn=10) for key in asked]))


if __name__ == "__main__":
    main()
