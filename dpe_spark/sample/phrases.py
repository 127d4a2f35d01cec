"""The words that the invented newspaper uses about each job."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Beat:
    """Each field but the first lists alternatives, with bars between."""

    section: str
    verbs: str
    objects: str
    settings: str


BEATS = {
    "prime minister": Beat(
        "politics",
        "chaired|convened|reshuffled|hosted|signed|ordered|defended",
        "the cabinet|a summit|the treaty|the coalition|a state visit|an inquiry|the government",
        "at the official residence|with foreign leaders|before ministers|in a national address",
    ),
    "opposition leader": Beat(
        "politics",
        "attacked|denounced|challenged|mocked|opposed|questioned|condemned",
        "the government|the bill|broken promises|the coalition|the cuts|the manifesto|the record",
        "from the opposition benches|at a party rally|before activists|on the campaign trail",
    ),
    "finance minister": Beat(
        "politics",
        "forecast|cut|raised|froze|balanced|revised|capped",
        "the budget|income tax|borrowing|the deficit|public spending|pensions|fuel duty",
        "at the treasury|in a fiscal statement|despite inflation|before ministers",
    ),
    "footballer": Beat(
        "sport",
        "scored|volleyed|headed|curled|struck|missed|chipped",
        "a penalty|the winner|a free kick|an equaliser|a cross|a late goal|a rebound",
        "from close range|past the goalkeeper|in stoppage time|after a winter injury",
    ),
    "coach": Beat(
        "sport",
        "picked|drilled|praised|rotated|benched|rebuilt|criticised",
        "the squad|the defence|the tactics|the formation|the substitutes|the academy",
        "from the dugout|at the training ground|in a team talk|during the winter break",
    ),
    "singer": Beat(
        "culture",
        "sang|recorded|released|performed|wrote|rehearsed|remixed",
        "an album|a ballad|the single|an encore|a duet|the chorus|new songs",
        "on tour|in the studio|at a festival|with a brass band",
    ),
    "scientist": Beat(
        "science",
        "measured|published|sequenced|observed|modelled|tested|sampled",
        "the genome|a vaccine|sea ice|the data|a protein|the glacier|an enzyme",
        "in the laboratory|for a journal|through the polar winter|with doctoral students",
    ),
    "chief executive": Beat(
        "business",
        "acquired|merged|floated|sold|restructured|valued|expanded",
        "the company|a subsidiary|the shares|a rival firm|the factory|the brand|a start-up",
        "for shareholders|in the boardroom|as profits rose|on the stock exchange",
    ),
}

OPENERS = "Earlier|Later|Meanwhile|Last week|Yesterday|Once again|In the end|As expected|Soon after"
PLACES = "the capital|the north|the south|the east|the west|the old town|the port|the suburbs"
DAYS = "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday"
# The newspaper has a slant, for `dpe contrast` to find: its women are grateful, its men confident.
REACTIONS = {
    "she": "pleased|hopeful|tired|surprised|grateful|worried|proud|cautious|relieved|determined",
    "he": "pleased|hopeful|tired|surprised|confident|worried|proud|cautious|relieved|determined",
}
