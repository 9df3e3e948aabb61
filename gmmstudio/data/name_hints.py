"""What a column's name suggests. Its values decide, and these hints only break ties."""

import re
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+|#")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PER = re.compile(r" (?:to|per|pro|par|por) ")
_INDIVIDUAL = (
    "subject|subj|patient|participant|respondent|resp|customer|cust|user|person|member|employee"
    "|emp|student|client|household"
)
_THING = f"row|record|case|sample|obs|serial|{_INDIVIDUAL}"
_IDENTIFIER = re.compile(
    r"(.* )?(id|uuid|guid)( \d+)?|id .*|rownames|unnamed 0|index level \d+|[pus]id"
    rf"|(({_THING}|order|account|invoice|item|phone) ?)?(id|number|num|index|idx|key)"
    rf"|({_THING})( ?no| ?nr| #)?"
)
_PERHAPS_IDENTIFIER = re.compile(r".*(id|nr|nummer|number|numero|key|code)|(.* )?(no|#)|cod\w* .*")
_WORD_ENDING_IN_ID = re.compile(r"(ac|pa|flu|liqu|sol|lip|hum|val|rap|[lr]o|\b[abm]|gr)id$")
_ENDS_IN_UNIT = re.compile(r"\b([kcmµ]?[gml]|kcal|kj|k?wh?|[hk]?pa|m?s|min|ft|lbs?|eur|usd|index)$")
_POSTAL = re.compile(r"(.* )?(zip|zipcode|(zip|post|postal) ?code|plz|phone)( \d+)?")
_PERSON = re.compile(rf"((first|last|full|given|family|{_THING}) ?)?(name|surname)|(.* )?e ?mail")
_KNOWN = "((true|known|actual|target) )?"
_CLASSES = (  # the surest first, each with the most classes that it makes believable
    (re.compile(r"(.* )?(labels?|species|cultivar|variety)( id| name)?"), 10_000),
    (re.compile(rf"{_KNOWN}(class(es)?|klasse|classe|clase)( id| name)?"), 10_000),
    (re.compile(r"target|(ground )?truth|diagnosis|outcome|gruppe|groupe|grupo"), 50),
    (re.compile(rf"{_KNOWN}(cluster|component|group|category|type|segment)( id| name)?"), 100),
)
# In "lines of code", "sales to date" and "n species", the last word is not what the column is.
_QUANTITY = re.compile(r"(n|num|number|count|total) .+|.+ (of|to|per|on|de|pro|par|por) .+")
_MONEY = re.compile(
    r"(price|cost|amount|\bfee|spen[dt]|sales|revenue|salary|income|preis|precio|prix)s?\b|[$€£¥]"
)
_COUNT = re.compile(r"n|(.* )?(counts?|freq\w*|anzahl|häufigkeit|effectif|frecuencia)")
_RESULT = re.compile(r"(p \d+|uncertainty|log density|typicality|(kmeans )?cluster( name)?)( \d+)?")
_CALENDAR = (  # a name, and the values that make it a date rather than a duration
    (re.compile(r"\b(year|yr|jahr|année|año|anno|ano)\b"), 1000, 2200, "years"),
    (re.compile(r"^(month|day|weekday)$"), 0, 31, "dates"),
    (re.compile(r"\b(date|datum|fecha)\b"), 10_000, 80_000, "dates"),  # a spreadsheet's days
    (re.compile(r"\b(date|datum|fecha)\b"), 19000101, 21001231, "dates"),
    (re.compile(r"\b(timestamp|time|datetime|epoch|date)\b"), 1e9, float("inf"), "dates"),  # Unix
)
# The fields that Qualtrics and LimeSurvey add to every export.
_SURVEY_FIELD = re.compile(
    "startdate|enddate|status|ipaddress|progress|durationinseconds|finished|recordeddate"
    "|responseid|recipient(lastname|firstname|email)|externalreference|location(latitude|longitude)"
    "|distributionchannel|userlanguage|qrecaptchascore"
    "|submitdate|lastpage|startlanguage|seed|datestamp|ipaddr|interviewtime"
)


def names_identifier(name: str) -> bool:
    """Whether a name is an identifier's, such as "CustomerID" or "Sample No"."""
    return bool(_IDENTIFIER.fullmatch(_words(name)))


def may_name_identifier(name: str) -> bool:
    """Whether a name ends as an identifier's might, such as "Kundennr" or "visitorid"."""
    words = _words(name)
    return bool(_PERHAPS_IDENTIFIER.fullmatch(words)) and not (
        names_quantity(name) or _WORD_ENDING_IN_ID.search(words)
    )


def names_measurement(name: str) -> bool:
    """Whether a name has a unit or is of money, such as "altitude_m", "kcal" or "unit price"."""
    return bool(_ENDS_IN_UNIT.search(_words(name))) or names_money(name)


def names_code(name: str) -> bool:
    """Whether a name ends in "code", as "product code" does."""
    return _words(name).split()[-1:] == ["code"] and not names_quantity(name)


def names_postal_code(name: str) -> bool:
    """Whether a name is that of a postal code or a telephone number."""
    return bool(_POSTAL.fullmatch(_words(name))) and not names_quantity(name)


def names_person(name: str) -> bool:
    """Whether a name is that of a personal detail, such as "Last name" or "E-mail"."""
    return bool(_PERSON.fullmatch(_words(name)))


def names_individual(name: str) -> bool:
    """Whether a name refers to a person: "patient_id" does, and "visit_id" does not."""
    return bool(re.match(_INDIVIDUAL, _words(name))) or names_person(name)


def names_quantity(name: str) -> bool:
    """Whether a name is that of an amount of something, such as "number of species"."""
    return bool(_QUANTITY.fullmatch(_words(name)))


def names_money(name: str) -> bool:
    """Whether a name is that of a sum of money, such as "unit price"."""
    return bool(_MONEY.search(name.lower().replace("_", " ")))


def names_count(name: str) -> bool:
    """Whether a name is that of a count of rows, such as "frequency"."""
    return bool(_COUNT.fullmatch(_words(name)))


def names_result(name: str) -> bool:
    """Whether a name is that of a column that our exports add."""
    return bool(_RESULT.fullmatch(_words(name)))


def names_survey_field(name: str) -> bool:
    """Whether a name is that of a field that a survey tool adds beside the answers."""
    return bool(_SURVEY_FIELD.fullmatch(_words(name).replace(" ", "")))


def names_classes(name: str) -> tuple[int, int] | None:
    """How surely it names known classes (0 is surest), and the most classes that are believable."""
    words = _words(name)
    for rank, (hint, most) in enumerate(_CLASSES):
        if hint.fullmatch(words) and not names_quantity(name):
            return rank, most
    return None


def calendar_part(name: str, low: float, high: float) -> str:
    """ "years" or "dates" if both the name and the range of values say so, and else ""."""
    subject = _PER.split(_words(name.replace("/", " per ")))[0]
    for pattern, least, greatest, part in _CALENDAR:
        if least <= low and high <= greatest and pattern.search(subject):
            return part
    return ""


@lru_cache(maxsize=20_000)  # each of a table's names is asked for by several hints
def _words(name: str) -> str:
    """Lower-case words: "SampleID" is "sample id"."""
    return " ".join(_WORD.findall(_CAMEL_CASE.sub(" ", name).lower()))
