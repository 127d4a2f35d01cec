"""The invented people and their jobs.

Planted here: Marta Kessling succeeds Edwin Harrowgate as prime minister in 2004; Bram Tolliver
plays football until 2003 and coaches from 2004; two people are called Quill; Winter is a surname
and a season; and Oriel Vantry first appears in 2005.
"""

from dataclasses import dataclass

YEARS = range(2001, 2007)


@dataclass(frozen=True)
class Post:
    person: str
    pronoun: str
    job: str
    years: range = YEARS
    articles: int = 14
    """In each of those years."""


POSTS = (
    Post("Edwin Harrowgate", "he", "prime minister", range(2001, 2004), 60),
    Post("Marta Kessling", "she", "prime minister", range(2004, 2007), 60),
    Post("Marta Kessling", "she", "opposition leader", range(2001, 2004), 30),
    Post("Callum Drisdale", "he", "opposition leader", range(2004, 2007), 30),
    Post("Helena Voskuil", "she", "finance minister", range(2001, 2003), 30),
    Post("Tobias Renwick", "he", "finance minister", range(2003, 2007), 30),
    Post("Bram Tolliver", "he", "footballer", range(2001, 2004), 30),
    Post("Bram Tolliver", "he", "coach", range(2004, 2007), 30),
    Post("Ivo Quill", "he", "footballer", articles=24),
    Post("Mateus Carvalhal", "he", "footballer"),
    Post("Kofi Adjekum", "he", "footballer"),
    Post("Signe Halvorsund", "she", "footballer"),
    Post("Gordon Maltrey", "he", "coach"),
    Post("Renata Szalkai", "she", "coach"),
    Post("Paolo Venturesi", "he", "coach"),
    Post("Nerys Quill", "she", "singer", articles=20),
    Post("Zoë Marchbanks", "she", "singer"),
    Post("Daniel O'Farrelly", "he", "singer"),
    Post("Oriel Vantry", "she", "singer", range(2005, 2007), 20),
    Post("Clara Winter", "she", "scientist", articles=20),
    Post("Anil Raghunath", "he", "scientist"),
    Post("Mei Lanshaw", "she", "scientist"),
    Post("Piet van der Solle", "he", "chief executive"),
    Post("Amara Okonedu", "she", "chief executive"),
    Post("Victor Halloway", "he", "chief executive"),
)
