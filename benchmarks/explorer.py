"""How long each page of `dpe explore` takes to answer, beside the command that gives its data.

    python -m benchmarks.explorer LAKE

The lake must be analysed. Each address is asked for once, over HTTP, and includes the most
mentioned person, whose pages are the slowest. Drawing in the browser is not counted.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time

import httpx
import psutil

import dpe_spark
from dpe_spark.explore.layout import address

DPE = [sys.executable, "-m", "dpe_spark"]
TARGET_MS = 300
RANKS = (0, 1, 2, 5, 10, 20, 50, 100, 200)


def addresses(lake):
    scored = set(lake.changes()["person_id"].to_pylist())
    known = {p["person_id"]: p["person"] for p in lake.people(top=10 * RANKS[-1]).to_pylist()}
    ids = [person_id for person_id in known if person_id in scored]
    people = [ids[rank] for rank in RANKS if rank < len(ids)]
    names = [known[person_id] for person_id in people]
    changed = [lake.changes(person_id).to_pylist()[0] for person_id in people]
    groups = {"a": "\n".join(ids[:40:2]), "b": "\n".join(ids[1:40:2])}
    periods = [None, *lake.periods[-8:]]
    return {
        "people": [address("", period=period) for period in periods],
        "suggest": [address("suggest", q=names[0][:n]) for n in range(1, len(names[0]))],
        "search": [address("search", q=name.split()[-1]) for name in names],
        "person": [address("person", name=name) for name in people],
        "unknown name": [address("person", name=f"{name}qq") for name in names],
        "role": [address("role", name=name) for name in people],
        "changes": [address("changes", period=period) for period in periods],
        "evidence": [address("evidence", name=c["person_id"], period=c["period"]) for c in changed],
        "evidence of a word": [
            address("evidence", name=c["person_id"], word=c["gained"][0])
            for c in changed
            if c["gained"]
        ],
        "compare": [address("compare", a=people[0], b=name) for name in people[1:]],
        "contrast by pronoun": [address("contrast", period=period) for period in periods],
        "contrast of lists": [address("contrast", **groups, period=period) for period in periods],
        "health": [address("health")],
    }


def timed(client, server, path, status):
    """Milliseconds on the clock, and of the server's processor time."""
    spent, began = sum(server.cpu_times()[:2]), time.perf_counter()
    reply = client.get(path)
    elapsed = time.perf_counter() - began
    assert reply.status_code == status, (path, reply.status_code)
    return elapsed * 1000, (sum(server.cpu_times()[:2]) - spent) * 1000


def measure(home, server, pages):
    slowest = {}
    print(f"{'page':22}{'asked':>6}{'median ms':>11}{'worst ms':>10}{'worst CPU ms':>14}")
    with httpx.Client(base_url=home, timeout=120, trust_env=False) as client:
        for page, paths in pages.items():
            status = 404 if page == "unknown name" else 200
            clock, cpu = zip(*(timed(client, server, path, status) for path in paths), strict=True)
            slowest[page], median = max(clock), statistics.median(clock)
            print(f"{page:22}{len(paths):6}{median:11.0f}{max(clock):10.0f}{max(cpu):14.0f}")
    return slowest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    path = parser.parse_args().lake
    lake = dpe_spark.open_lake(path)
    pages, began = addresses(lake), time.perf_counter()
    command = [*DPE, "explore", "--lake", path, "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            home = next(m[0] for line in server.stderr if (m := re.search(r"http://\S+", line)))
            print(f"Ready in {time.perf_counter() - began:.1f} s")
            slowest = measure(home, server, pages)
            print(f"The server holds {server.memory_info().rss / 1e9:.2f} GB")
        finally:
            server.terminate()
    over = [page for page, worst in slowest.items() if worst >= TARGET_MS]
    print(f"Pages that ever took {TARGET_MS} ms: {', '.join(over) or 'none'}")

    command = [*DPE, "neighbours", lake.people(top=1)["person_id"][0].as_py(), "--lake", path]
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    ratio = (time.perf_counter() - began) * 1000 / slowest["person"]
    print(f"`dpe neighbours` takes {ratio:.1f} times as long as the slowest person's page")


if __name__ == "__main__":
    main()
