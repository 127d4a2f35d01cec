import random
from collections import Counter

from tests.lakes import unmark
from tests.link.linking import link, read


def by_the_letter(articles):
    """The paper's three rules, one after the other."""
    named = []
    for article in articles:
        text, starts, ends = unmark(article["text"])
        mentions = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        names = []
        for mention in mentions:
            holders = [n for n in range(len(names)) if {*mention.split()} <= {*mentions[n].split()}]
            names.append(names[holders[0]] if holders else mention)
        named.append((int(article["date"][5:7]), names))

    def is_short(name):
        return " " not in name or name.startswith(("Mr ", "Mrs "))

    def person(name, month):
        recent = [n for when, names in named if when in (month - 1, month) for n in names]
        bearers = Counter(n for n in recent if not is_short(n) and name.split()[-1] in n.split())
        return max(sorted(bearers), key=bearers.get) if is_short(name) and bearers else name

    return [[person(name, month) for name in names] for month, names in named]


def test_links_equal_the_rules_applied_by_hand():
    chance = random.Random(1)
    names = [
        "Ivo Quill",
        "Marta Quill",
        "Ivo T. Quill",
        "Quill",
        "QUILL",
        "Mrs Quill",
        "Ivo",
        "Pell",
    ]
    articles = [
        {
            "date": f"2001-{chance.randint(1, 12):02}-28",
            "text": " and ".join(f"[{n}]" for n in chance.choices(names, k=chance.randint(1, 4))),
        }
        for _ in range(25)
    ]
    linked = link(articles, rules="paper")
    assert [read(linked, n, "person") for n in range(25)] == by_the_letter(articles)


def test_each_link_has_its_rule_and_the_window_is_two_months():
    dated = {"2000-12-31": "[Ivo Quill] won. [Quill] waved."}
    dated |= dict.fromkeys(["2001-01-31", "2001-02-01"], "[Mrs Quill] sat.")
    linked = link([{"date": date, "text": text} for date, text in dated.items()], rules="paper")
    assert [read(linked, n, "person", "rule") for n in range(3)] == [
        [("Ivo Quill", "equal name"), ("Ivo Quill", "earlier mention")],
        [("Ivo Quill", "month")],
        [("Mrs Quill", "equal name")],
    ]
