"""E-mail addresses, street addresses and telephone numbers, which must not be published."""

import re
from functools import lru_cache

CONTACT = "[…]"  # stands where an address or a telephone number was
_NAME = r"[^\W\d_][\w.'-]{0,20}"
_DOMAINS = r"com|net|org|edu|gov"
_STREETS = (
    r"street|st|avenue|ave|road|rd|drive|dr|lane|ln|boulevard|blvd|court|ct|place|pl|crescent|cres"
    r"|terrace|circle|parkway|pkwy|highway|hwy|close|gardens|square"
)
_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]"
    "|T[NX]|UT|V[AT]|W[AIVY]"
)
_ELECTRONIC = (
    # A sequencer cuts a long track name short, so either end of an address may be missing.
    r"(?<![\w.+%-])[\w.+%-]{1,64} ?@ ?[\w-]{1,40}(?: ?[.,][\w-]{1,40}){1,5}",
    r"(?<![\w.+%-])[\w.+%-]{3,64}@(?:[\w-]{3,40}|[\w-]{0,2}(?![\w-]))",
    r"(?<!\w)@[\w-]{2,40}(?:\.[\w-]{1,40}){0,3}\.(?-i:[a-z]{2,3}|COM|NET|ORG|EDU)\b",
    rf"\b[\w.-]{{1,64}}(?: ?[(\[]at[)\]] ?| at | -at- |_at_)(?!www\b)[\w-]{{1,40}}"
    rf"(?:\.[\w-]{{1,40}}){{0,3}}(?:(?: ?[(\[]dot[)\]] ?| dot )\w{{2,3}}|\.(?:{_DOMAINS}))\b(?!/)",
    r"\b[\w.-]{1,64} ?[(\[]at[)\]] ?[\w.-]{1,64}",
    r"\b(?:7\d{4}|1[01]\d{4})[,.] ?\d{2,4}\b",  # CompuServe
)
_TELEPHONE = (
    r"\b(?:tel|tele[fp]h?on[eo]?|t[ée]l[ée]phone|ph|phone|fone|fax|cell?|mobile|call|bbs|icq)\b"
    r"\D{0,6}(?:\d[ ()./-]{0,3}){6,14}\d",
    r"(?<![\w+])\+ ?(?:\d[ ()./-]{0,3}){7,14}\d",
    r"(?:\b1[ .-])?(?:\(\d{2,5}\) ?-? ?|\b\d{3}[ ./-]{1,2})\d{3,4}[ .-]{0,3}\d{4}\b",
    r"(?<![\w.,/-])(?<!bwv )(?!0\d[./-]\d\d?[./-]\d{2,4}\b(?![./-]\d))0\d{1,4}\)?[ ./-]{1,3}"
    r"(?:\d[ .-]?){5,8}\d\b",
    r"(?<![\w.,/-])[2-9]\d\d(?:\d\d)?-\d{4}\b",
    r"(?<![\w.,/-])\(?(?!1[5-9]\d\d\b|20\d\d\b)(?=[\d ().-]{0,12}\d{4})(?:\d[ ().-]{0,3}){8,13}\d\b"
    r"(?<!\b19\d\d)(?<!\b20\d\d)\)?",
)
_POSTAL = (
    # 12 Elm Street, and the town if it follows
    r"(?<![\w.#/-])(?<!no\. )(?<!op\. )[1-9]\d{0,4}[a-z]?,? "
    rf"(?:\d{{1,3}}(?:st|nd|rd|th) |{_NAME} ){{1,3}}(?<!over )(?:{_STREETS})\b(?![.']?\w)"
    r"(?:\.?,.{0,80}|\.? [^-\W].{0,60}\d{3}.{0,40}|\.|$|(?= ?[^\w\s]| {2}))",
    r"\b(?:p\.? ?o\.? ?box|postfach|postbus|bo[iî]te postale|caixa postal|apartado|apt|apartment)"
    r"\W{0,3}\d.{0,80}",
    r"\b\d{3,5} (?-i:[NSEW]|[NS][EW])\.? \w.{0,60}",
    # Lindenstraße 12
    r"\b[\w-]{0,30}(?:stra(?:ss|ß)e|(?<=\w{4})str\.|straat|gasse"
    r"|(?<=\w{3})(?:weg|laan|gatan|v[äa]gen|vej|veien|katu|platz)),? ?\d{1,4}[a-z]?\b.{0,60}",
    r"\b\d{1,4}(?: ?bis)?,? (?:rue|avenue d[eu]s?|boulevard|bd|chemin|impasse|all[ée]e) \w.{0,80}",
    rf"\b(?:via|viale|piazza|corso|calle|avenida|rua),? (?:{_NAME},? ){{1,4}}"
    r"(?:n[.°º] ?)?\d{1,3}\b.{0,60}",
    # Towns with their postal codes
    rf"\b(?:{_NAME},? ){{1,3}}(?-i:{_STATES})[.,]? {{1,2}}\d{{5}}(?:-\d{{4}})?\b",
    rf"\b(?:{_NAME} ){{0,2}}{_NAME}, ?{_NAME},? {{1,2}}\d{{5}}(?:-\d{{4}})?\b(?![,.]\d)",
    r"\b(?-i:[A-Z]\d[A-Z] \d[A-Z]\d|[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2})\b",
    r"\b(?-i:(?:(?:D|A|F|I|CH|NL)-\d{4,5}|(?:B\.?P\.? ?\d+ )?\d{5}) [A-Z][a-zäöüé]).{0,60}",
)
_CONTACT = "|".join((*_ELECTRONIC, *_TELEPHONE, *_POSTAL))
# The patterns are slow, and nearly every line is cleared by this one.
_SUSPECT = re.compile(
    r"@|(?i:box|post|bus|apt|apart)\D{0,9}\d|\d\D?\d\D{0,3}\d|\d\w?,? \S+ \S"
    r"|[^\W\d]{3}[.,]? ?\d+\w?(?:,| \S|$)|[A-Z]\d[A-Z]? \d"
    r"|[(\[ _-](?i:at)[)\] _-]|\d,? (?i:rue) "
)
_LEFTOVERS = re.compile(
    r"(?:\b(?:e-?mail|mail(?:to)?|contact|address)(?: me)?(?: at)?\W{0,4})?[<(\[]? ?\0 ?[>)\]]?",
    re.IGNORECASE,
)


@lru_cache(maxsize=1)
def _contact() -> re.Pattern[str]:
    return re.compile(_CONTACT, re.IGNORECASE)


@lru_cache(maxsize=1 << 14)
def mask_contacts(text: str, mask: str) -> str:
    """Put `mask` in the place of each address and telephone number."""
    return _contact().sub(mask, text) if _SUSPECT.search(text) else text


def has_contact(text: str) -> bool:
    return mask_contacts(text, "\0") != text


def without_contacts(text: str) -> str:
    """Return what is left of a line without its addresses and telephone numbers.

    >>> without_contacts("Sequenced by Ann Lee <ann@example.org>")
    'Sequenced by Ann Lee'
    """
    masked = mask_contacts(text, "\0")
    if masked == text:
        return text
    rest = " ".join(_LEFTOVERS.sub(" ", masked).split()).strip(" ,;:-")
    return rest if any(map(str.isalnum, rest)) else ""
