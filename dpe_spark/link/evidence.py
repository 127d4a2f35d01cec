"""The evidence rules across articles. A task has all the names that end in the same word."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.grouping import totals
from dpe_spark.link.channels import BEARERS, QUESTIONS
from dpe_spark.link.columns import (
    among,
    codes,
    distinct,
    hashes,
    replaced,
    total_for,
    where,
    with_columns,
)
from dpe_spark.link.flow import Sent
from dpe_spark.link.given_names import SEX_OF_GIVEN_NAME
from dpe_spark.link.names import SUFFIXES, TITLES, Name, block, parse
from dpe_spark.link.prominence import SAME_DAY, likeliest
from dpe_spark.link.rules import UNDECIDABLE, Rule
from dpe_spark.link.spotting import spelling
from dpe_spark.link.variants import merge_variants
from dpe_spark.settings.link import Linking

# The weight of someone whom no article names in full. Far more people share a first name.
_STRANGER, _STRANGER_BY_FIRST_NAME = SAME_DAY // 100, SAME_DAY
# A word is a name by itself if this many articles use it alone for each that explains it.
_ONE_WORD_RATIO = 10
_NOT_NAMES = {"god", "allah", "mum", "mom", "dad", "mummy", "daddy", *TITLES, *SUFFIXES}
_OPEN = [Rule.NO_CLEAR_BEARER, Rule.UNRIVALLED, Rule.UNTAGGED_REPEAT]


def identify(settings: Linking, rows: pa.Table, capitals: pa.Table) -> pa.Table:
    """Add the `person` that each appearance's name is a form of."""
    written, places = distinct(rows["name"])
    # A key can be cut into first names and surname in more than one way, so prefer one.
    parsed = {text: parse(text) for text in written}
    ranked = sorted(parsed.values(), key=lambda name: (len(name.given) == 1, len(name.given)))
    names = list({name.key: name for name in ranked}.values())
    numbers = {name.key: number for number, name in enumerate(names)}
    name = np.array([numbers[parsed[text].key] for text in written], np.int64)[places]
    usual = _usual_forms(rows, name, names, numbers)
    head = np.array(merge_variants(names, usual, rows), np.int64)[usual]
    rows = with_columns(rows, person=pa.array(list(numbers), pa.string()).take(head))

    in_full = among(rows["rule"], [Rule.FULL_NAME])
    rows = replaced(rows, in_full & (head != name), rule=Rule.VARIANT)
    tagged = np.bincount(name, rows["mentions"].to_numpy() * in_full, len(names))
    ordinary = _is_rare(settings, tagged, _untagged_uses(names, capitals)) & (tagged > 0)
    rows = replaced(rows, ordinary[name], person=None, rule=Rule.ORDINARY_WORD)

    # The titles that most articles give a person say more than one article's.
    sex, tied = rows["sex"].to_numpy(), ~among(rows["rule"], [Rule.NO_CLEAR_BEARER])
    votes = np.bincount(head, sex * tied, len(names)) + [2 * name.implied_sex for name in names]
    rows = with_columns(rows, person_sex=np.sign(votes).astype(np.int8)[head])
    is_short = among(rows["rule"], [Rule.SURNAME, Rule.LATER_FULL_NAME, Rule.UNRIVALLED])
    spouse = is_short & (sex * votes[head] < -1)
    rows = replaced(rows, spouse, name=rows["form"], rule=Rule.NO_CLEAR_BEARER)
    return replaced(rows, spouse | among(rows["rule"], UNDECIDABLE), person=None)


def ask(rows: pa.Table) -> tuple[pa.Table, Sent]:
    """The appearances that are settled, and the questions that the others raise."""
    written, form = distinct(rows["form"])
    names = [parse(text) for text in written]
    is_short = np.array([not name.given for name in names], bool)[form]
    is_open = among(rows["rule"], _OPEN) & is_short
    words = pa.array([name.key for name in names], pa.string()).take(form)
    blocks = hashes([block(name.words[-1]) for name in names])[form]
    rows = with_columns(rows, word=words, block=blocks)

    # Someone bears a word in each article that calls them by it, or by a name that ends in it.
    known = ~is_open & np.asarray(rows["person"].is_valid())
    endings = pa.array([_endings(name) for name in names], pa.list_(pa.string())).take(form[known])
    columns = ["article", "block", "person", "person_sex", "month", "day", "section", "mentions"]
    bearers = rows.select(columns).filter(known).take(pc.list_parent_indices(endings))
    bearers = with_columns(bearers, word=endings.flatten(), sex=bearers["person_sex"])
    keys = ["block", "word", "person", "sex", "month", "day", "section"]
    bearers = totals(bearers, [*keys, "article"], "mentions")
    bearers = with_columns(bearers, articles=np.ones(len(bearers), np.int64))
    return rows.filter(~is_open), {
        QUESTIONS: rows.filter(is_open),
        BEARERS: totals(bearers, keys, "mentions", "articles"),
    }


def resolve(
    settings: Linking, questions: pa.Table, bearers: pa.Table, capitals: pa.Table
) -> pa.Table:
    """Decide the short names that their own articles left open."""
    word = questions["word"].combine_chunks()
    lone, doubted, repeat = (among(questions["rule"], [rule]) for rule in _OPEN)
    alone = with_columns(questions.filter(lone), articles=np.ones(lone.sum(), np.int64))
    first_name = where(word, SEX_OF_GIVEN_NAME.__contains__)

    tagged = np.add(*(total_for(word, rows, "word", "mentions") for rows in (alone, bearers)))
    ordinary = _is_rare(settings, tagged, total_for(hashes(word), capitals, "spelling", "uses"))
    one_word = _is_unexplained(word, alone, bearers)
    ordinary |= one_word & where(word, _NOT_NAMES.__contains__)
    one_word &= ~first_name & ~_couples(questions)

    bearers = bearers.filter(pc.is_in(bearers["word"], word))
    leader, weight, total = likeliest(questions, bearers)
    share = weight / (total + np.where(first_name, _STRANGER_BY_FIRST_NAME, _STRANGER))
    is_other = np.asarray(pc.not_equal(leader, questions["person"]).fill_null(False))
    undecided, is_clear = lone | (doubted & is_other & (share > 0.5)), share >= settings.margin

    rows = replaced(questions, undecided, person=None, rule=Rule.NO_CLEAR_BEARER)
    rows = replaced(rows, undecided & is_clear, person=leader, rule=Rule.PROMINENCE)
    rows = replaced(rows, lone & one_word, person=word, rule=Rule.ONE_WORD_NAME)
    rows = replaced(rows, lone & ordinary, person=None, rule=Rule.ORDINARY_WORD)
    return rows.filter(~(repeat & ordinary))


def forms(rows: pa.Table) -> pa.Table:
    """Only a full name, or all the name that someone has, can be their display name."""
    in_full = where(rows["form"], lambda form: bool(parse(form).given))
    untied = np.asarray(pc.equal(rows["form"], rows["name"]))
    in_full |= untied & among(rows["rule"], [Rule.ONE_WORD_NAME, Rule.OVERRIDE])
    spelt_out = pc.utf8_title(rows["person"])
    form = pc.if_else(in_full, rows["form"], spelt_out)
    in_full &= ~among(rows["rule"], [Rule.SURNAME])
    return with_columns(rows, form=form, in_full=rows["mentions"].to_numpy() * in_full)


def _usual_forms(
    rows: pa.Table, name: NDArray[np.int64], names: list[Name], numbers: dict[str, int]
) -> NDArray[np.int64]:
    """For each appearance, the name that the articles which use its own call that person most.

    Marco Antonio Rubio is an aside about Marco Rubio, but George W. Bush is a name in itself.
    """
    is_variant = among(rows["rule"], [Rule.VARIANT])
    shortened = np.bincount(name, is_variant, len(numbers))[name] > 0
    in_full = shortened & (is_variant | among(rows["rule"], [Rule.FULL_NAME]))
    uses = with_columns(rows.select(["form", "mentions"]), name=name).filter(in_full)
    # The commonest comes last, with ties settled as for a display name.
    uses = totals(uses, ["name", "form"], "mentions")
    uses = uses.sort_by([("mentions", "ascending"), ("form", "ascending")])
    usual, last = np.arange(len(numbers)), [name.words[-1] for name in names]
    for number, form in zip(uses["name"].to_pylist(), uses["form"].to_pylist(), strict=True):
        other = numbers.get(parse(form).key, number)
        # A name with another last word is in this task only by chance.
        usual[number] = other if last[other] == last[number] else number
    return usual[usual[name]]


def _endings(name: Name) -> list[str]:
    if not name.given:
        return [name.key]
    if len(name.words) == len(name.given) + 1 and not name.suffix:
        return [name.words[-1]]
    surnames = {name.words[-1], " ".join(name.surname)}
    return [*surnames, *(f"{surname} {name.suffix}" for surname in surnames if name.suffix)]


def _untagged_uses(names: list[Name], capitals: pa.Table) -> NDArray[np.int64]:
    """Of each name of two words, such as Aston Villa."""
    last, first = (hashes([name.words[place] for name in names]) for place in (-1, 0))
    is_pair = np.array([len(name.words) == 2 for name in names], bool)
    return total_for(spelling(last, first), capitals, "spelling", "uses") * is_pair


def _is_rare(
    settings: Linking, tagged: NDArray[np.number], untagged: NDArray[np.int64]
) -> NDArray[np.bool_]:
    return tagged < settings.min_person_share * (tagged + untagged)


def _is_unexplained(word: pa.Array, alone: pa.Table, bearers: pa.Table) -> NDArray[np.bool_]:
    """Which words are nearly always used alone, and are not the plural of a commoner surname."""
    unexplained, explained = (total_for(word, r, "word", "articles") for r in (alone, bearers))
    singular = total_for(pc.utf8_rtrim(word, "s"), bearers, "word", "articles")
    return (unexplained > _ONE_WORD_RATIO * explained) & (unexplained > singular)


def _couples(questions: pa.Table) -> NDArray[np.bool_]:
    """Which questions have a title, about a word that also comes with one of the other sex."""
    word, sex = codes(questions["word"]).astype(np.int64), questions["sex"].to_numpy()
    return (sex != 0) & np.isin(3 * word - sex, 3 * word + sex)
