"""Read texts whose people are labelled: JSON Lines with spans, or CoNLL columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError, model_validator
from xopen import xopen

from dpe_spark.errors import InputError

_PERSON_TAG = re.compile(r"(?:([BIESLU])[-_])?PER(?:S|SON)?", re.IGNORECASE)
_NEW_DOCUMENT = re.compile(r"-DOCSTART-|# ?newdoc")
_COMMENT = re.compile(r"# ?\w+ ?=")
# CoNLL drops the spacing, so it is put back as prose would have it.
_JOINS_BACK = re.compile(r"[.,;:!?%)\]]|['’](s|re|ve|ll|d|m)|n['’]t", re.IGNORECASE)
_JOINS_FORWARD = ("(", "[", "$")


class LabelledName(BaseModel, frozen=True, coerce_numbers_to_str=True):
    start: int
    """A Python offset."""
    end: int
    entity: str | None = None
    """Who it is, where the file says."""


class LabelledText(BaseModel, frozen=True, coerce_numbers_to_str=True):
    id: str = ""
    date: str | None = None
    text: str
    people: tuple[LabelledName, ...]

    @model_validator(mode="after")
    def _names_lie_in_the_text(self) -> Self:
        for name in self.people:
            if not 0 <= name.start < name.end <= len(self.text):
                raise ValueError(
                    f"{name.start}:{name.end} is no span of a text of {len(self.text)} characters"
                )
        return self


def read_labelled(path: Path) -> list[LabelledText]:
    """The texts of a file, plain or compressed. One with no id is called after its line."""
    try:
        with xopen(path, encoding="utf-8-sig", threads=0) as file:
            content = file.read()
    except Exception as error:  # Each decompressor has errors of its own.
        raise InputError(f"Cannot read {path} as UTF-8 text: {error}") from None
    lines = [line.strip() for line in content.split("\n")]
    is_json = re.match(r'\s*\[?\s*\{\s*"', content)
    texts = list(_json_lines(path, lines) if is_json else _conll(path, lines))
    if not any(text.people for text in texts):
        raise InputError(
            f"{path} labels no people. Give JSON Lines with `text` and `people` (a list of "
            "`start` and `end`), or CoNLL columns with tags such as B-PER."
        )
    return texts


def _json_lines(path: Path, lines: Sequence[str]) -> Iterator[LabelledText]:
    for number, line in enumerate(lines, 1):
        if not line:
            continue
        try:
            record = LabelledText.model_validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            where = ", ".join([f"{path}, line {number}", *map(str, problem["loc"])])
            raise InputError(f"{where}: {problem['msg']}. Each line holds one text.") from None
        yield record.model_copy(update={"id": record.id or f"line {number}"})


def _conll(path: Path, lines: Sequence[str]) -> Iterator[LabelledText]:
    """A text for each document or, in a file that marks none, for each sentence."""
    has_documents = any(map(_NEW_DOCUMENT.match, lines))
    documents: dict[int, list[list[list[str]]]] = {}
    document = 1
    for is_row, group in groupby(enumerate(lines, 1), lambda line: _is_row(line[1])):
        numbers, block = zip(*group, strict=True)
        if is_row:
            rows = [line.split("\t") if "\t" in line else line.split() for line in block]
            documents.setdefault(document if has_documents else numbers[0], []).append(rows)
        elif any(map(_NEW_DOCUMENT.match, block)):
            document = numbers[-1] + 1

    sentences = [sentence for document in documents.values() for sentence in document]
    # CoNLL-U and its kin number the words of each sentence in the first column.
    word = int(all(len(rows[0]) > 2 and rows[0][0] == "1" for rows in sentences))
    tags = {
        column
        for rows in sentences
        for row in rows
        for column in range(word + 1, len(row))
        if _PERSON_TAG.fullmatch(row[column])
    }
    if not tags:
        return
    # A lemma may be "person", but only a column of tags is mostly O.
    tag = max(tags, key=lambda c: sum(row[c : c + 1] == ["O"] for s in sentences for row in s))
    for number, document_sentences in documents.items():
        if short := [row for rows in document_sentences for row in rows if len(row) <= tag]:
            raise InputError(f"{path}, after line {number}: {short[0][0]!r} has no tag.")
        pairs = [[(row[word], row[tag]) for row in rows] for rows in document_sentences]
        yield _written_out(f"line {number}", pairs)


def _is_row(line: str) -> bool:
    return bool(line) and not _NEW_DOCUMENT.match(line) and not _COMMENT.match(line)


def _written_out(name: str, sentences: Sequence[Sequence[tuple[str, str]]]) -> LabelledText:
    text, spans = "", list[list[int]]()
    for sentence in sentences:
        gap, is_open = "\n" if text else "", False
        for word, tag in sentence:
            text += "" if gap == " " and _JOINS_BACK.fullmatch(word) else gap
            person = _PERSON_TAG.fullmatch(tag)
            prefix = (person[1] or "I").upper() if person else "O"
            if person and (not is_open or prefix in "BSU"):
                spans.append([len(text), 0])
            text += word
            if person:
                spans[-1][1] = len(text)
            gap, is_open = "" if word in _JOINS_FORWARD else " ", prefix in "BI"
    people = tuple(LabelledName(start=start, end=end) for start, end in spans)
    return LabelledText(id=name, text=text, people=people)
