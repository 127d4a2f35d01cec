"""spaCy's side of `benchmarks.tagging`, for spaCy's own interpreter. JSON in, JSON out."""

import json
import sys
import time

import spacy


def main() -> None:
    # The small model's recogniser has its own token encoder, so nothing else need run.
    nlp = spacy.load("en_core_web_sm", enable=["ner"])
    nlp("Warm up.")
    results = []
    for texts in json.load(sys.stdin):
        began = time.process_time()
        people = [
            [e for e in doc.ents if e.label_ == "PERSON"] for doc in nlp.pipe(texts, batch_size=32)
        ]
        names = [
            {"starts": [e.start_char for e in found], "ends": [e.end_char for e in found]}
            for found in people
        ]
        results.append({"seconds": time.process_time() - began, "names": names})
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
