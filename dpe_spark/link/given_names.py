"""What a first name says: its nicknames, and the sex that it nearly always implies.

The two lists are model-written. They let one article keep Mrs Blair from Tony Blair; for every
other name, the titles that the corpus gives a person do that.
"""

from functools import cache

from nicknames import NickNamer

MALE, UNKNOWN, FEMALE = -1, 0, 1

_MEN = """
aaron abdul abdullah abraham adam adrian ahmad ahmed alan albert alberto alexander alfred ali
alistair andre andrew andy angus anthony antonio arnold arthur barack barry ben benjamin bernard
bernie bill billy bob bobby boris brad brandon brendan brett brian bruce bryan carl carlos charles
christopher chuck colin craig dan daniel danny darren dave david denis dennis derek dick diego
dmitry dominic don donald doug douglas ed eddie edward emmanuel eric ernest eugene felix fernando
francis francois frank fred frederick gary gavin geoff geoffrey george gerald gerry giovanni
giuseppe gordon graham greg gregory hans harold harry hassan henry howard hugh hugo iain ian ibrahim
igor isaac ivan ivo jack jacob jacques jake james jared jason javier jeb jeff jeffrey jeremy jerry
jim jimmy joe joel john johnny jon jonathan jorge jose joseph josh joshua juan julian justin karl
keith ken kenneth kevin kyle larry lawrence leo leonard lewis liam louis luis luke malcolm manuel
marc marco marcus mario mark martin matt matthew michael miguel mike mitch mitt mohamed mohammad
mohammed muhammad nathan neil nicholas nick nicolas nigel norman oliver omar oscar pablo patrick
paul pedro pete peter phil philip pierre rafael ralph ray raymond richard rick rob robert roberto
rod roger ron ronald roy rudy rupert russell ryan samuel scott sean sergei sergio simon stanley
stephen steve steven stuart ted theodore thomas tim timothy todd tom tommy tony trevor victor
vincent vladimir walter warren wayne william
"""
_WOMEN = """
abigail aisha alexandra alexandria alice alison amanda amber amelia amy ana angela ann anna anne
annie barbara beth betsy betty brenda camilla carol caroline carolyn carrie catherine charlotte
chelsea cherie cheryl chloe christina christine cindy claire clare claudia cynthia debbie deborah
denise diana diane dianne donna doris dorothy elaine eleanor elena elizabeth ella ellen emily emma
erin esther eva fatima fiona frances gabrielle gemma gillian gina gloria grace hannah harriet
heather heidi helen hillary holly irene isabel isabella ivanka jacqueline jane janet janice jennifer
jenny jessica jill joan joanna joanne joyce judith judy julia julie karen kate katherine kathleen
kathryn kathy katie kimberly kristen laura lauren linda lisa liz louise lucy lydia maggie margaret
maria marie marilyn marta martha mary megan meghan melania melanie melissa michele michelle monica
nancy naomi natalie natasha nicole nina olga olivia pamela patricia paula pauline rachel rebecca
rita rosa rose ruth sally samantha sandra sara sarah serena sharon sheila shirley sofia sonia sophia
sophie stephanie sue susan suzanne sylvia tamsin teresa theresa tiffany tina valerie vanessa
victoria virginia wendy yvette yvonne zoe
"""
SEX_OF_GIVEN_NAME = dict.fromkeys(_MEN.split(), MALE) | dict.fromkeys(_WOMEN.split(), FEMALE)


@cache
def other_forms(given: str) -> frozenset[str]:
    """A folded name's nicknames, and the names that it is a nickname for."""
    return frozenset(_nicknames().nicknames_of(given) | _nicknames().canonicals_of(given))


@cache
def _nicknames() -> NickNamer:
    return NickNamer()
