"""Train gensim on a folder of texts, one a period. It runs in an interpreter that has gensim.

Beside each text it saves the term ids and their vectors. It prints the skip-grams' seconds.
"""

import sys
import time
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec


def train(text, workers, *, skip_gram):
    # gensim's defaults, in its quickest input mode. The texts hold the vocabulary's terms only.
    model = Word2Vec(corpus_file=str(text), sg=skip_gram, min_count=1, workers=workers)
    np.savez(text.with_suffix(""), terms=np.int32(model.wv.index_to_key), vectors=model.wv.vectors)


def main():
    folder, workers = Path(sys.argv[1]), int(sys.argv[2])
    began = time.perf_counter()
    for text in folder.glob("period-*.txt"):
        train(text, workers, skip_gram=True)
    print(time.perf_counter() - began)
    train(folder / "all.txt", workers, skip_gram=False)


if __name__ == "__main__":
    main()
