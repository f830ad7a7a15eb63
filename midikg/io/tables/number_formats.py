"""A spreadsheet's number as its cell shows it."""

import calendar
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(
    r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|General|AM/PM|A/P|E[+-]0+|y+|m+|d+|h+|s+(?:\.0+)?|.',
    re.IGNORECASE | re.DOTALL,
)
_TIME = re.compile(r"[ymdhs]|\[(h+|m+|s+)\]", re.IGNORECASE)
_FRACTION = re.compile(r"([#0]+ +)?[?#0]+ ?/ ?([?#]+|\d+)")
# These follow the reader's own settings, so the file does not say how they look.
_LOCAL_DATES = ("mm-dd-yy", "m/d/yy h:mm")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def display(number: float, code: str, epoch: datetime) -> str:
    """Return `number` in the format `code`. Dates count days from `epoch`.

    >>> [display(10.1, code, datetime(1899, 12, 30)) for code in ("General", "0.00", "000", "0%")]
    ['10.1', '10.10', '010', '1010%']
    """
    if code in ("General", "@"):
        return f"{number:.15g}"
    sections = _sections(code)
    place = min(
        1 if number < 0 else 2 if number == 0 and len(sections) > 2 else 0, len(sections) - 1
    )
    tokens = sections[place]
    if not any(map(_TIME.match, tokens)):
        return ("-" if number < 0 and not place else "") + _number(abs(number), tokens)
    # The format counts a 29 February 1900.
    days = number + (epoch.year == 1899 and 1 <= number < 60)
    moment = epoch + timedelta(milliseconds=round(days * 86_400_000))
    if code in _LOCAL_DATES or "[$-F800]" in code:
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    return _time(moment, round(number * 86_400), tokens)


@lru_cache(1024)
def _sections(code: str) -> list[list[str]]:
    """The tokens for positive numbers, and perhaps for negative ones and for zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        sections.append([]) if token == ";" else sections[-1].append(token)
    # Conditions choose sections in ways of their own, and a hidden number is still there.
    if re.search(r"\[[<>=]", code) or not sections[0]:
        return [["General"]]
    return [section for section in sections[:3] if "@" not in section] or [["General"]]


def _literal(token: str) -> str:
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": ""}.get(token[0], token)


def _number(number: float, tokens: list[str]) -> str:
    if fraction := _FRACTION.fullmatch("".join(map(_literal, tokens)).strip()):
        return _fraction(number, bool(fraction[1]), fraction[2])
    places = [at for at, token in enumerate(tokens) if token in ("0", "#", "?")]
    if not places:
        general = f"{number:.15g}"
        return "".join(general if t.lower() == "general" else _literal(t) for t in tokens)
    value = Decimal(f"{number:.15g}") * 100 ** tokens.count("%")
    exponent = next((token for token in tokens if token[:2].upper() in ("E+", "E-")), "")
    power = value.adjusted() if exponent and value else 0
    point = tokens.index(".") if "." in tokens else len(tokens)
    scale = tokens[places[-1] :].count(",") if tokens[places[-1] + 1 :][:1] == [","] else 0
    decimals = [at for at in places if at > point]
    rounded = _EXACT.quantize(value.scaleb(-power - 3 * scale), Decimal(1).scaleb(-len(decimals)))
    whole, _, part = f"{rounded:f}".partition(".")

    shown = ["" if token == "," else _literal(token) for token in tokens]
    for at, digit in zip(decimals, part.rstrip("0").ljust(len(part), "_"), strict=True):
        shown[at] = digit.replace("_", "0" * (tokens[at] == "0"))
    wholes = [at for at in places if at < point]
    digits = whole.lstrip("0").zfill(sum(tokens[at] == "0" for at in wholes))
    if digits and "," in tokens[places[0] : places[-1]]:
        digits = f"{int(digits):,}"
    for at in reversed(wholes[1:]):
        shown[at], digits = digits[-1:], digits[:-1]
    first = wholes[0] if wholes else point
    shown[first] = digits + ("" if wholes else ".")
    if exponent:
        shown[tokens.index(exponent)] = f"E{power:+0{len(exponent) - 1}}"
    return "".join(shown)


def _fraction(number: float, is_mixed: bool, below: str) -> str:
    whole = int(number) if is_mixed else 0
    rest = Fraction(number - whole).limit_denominator(10 ** len(below) - 1)
    denominator = int(below) if below.isdigit() and int(below) else rest.denominator
    numerator = round((number - whole) * denominator)
    if is_mixed and numerator in (0, denominator):
        return str(whole + numerator // denominator)
    return f"{whole or ''} {numerator}/{denominator}".strip()


def _time(moment: datetime, seconds: int, tokens: list[str]) -> str:
    fields = [(at, token.lower()) for at, token in enumerate(tokens) if _TIME.match(token)]
    units = ["", *(field.strip("[]")[0] for _, field in fields), ""]
    halves = [token.upper() in ("AM/PM", "A/P") for token in tokens]
    shown = [
        ("AM", "PM")[moment.hour >= 12] if is_half else _literal(token)
        for token, is_half in zip(tokens, halves, strict=True)
    ]
    hour = (moment.hour - 1) % 12 + 1 if any(halves) else moment.hour
    for place, (at, field) in enumerate(fields, start=1):
        letters, _, decimals = field.strip("[]").partition(".")
        unit, width = units[place], len(letters)
        is_minute = unit == "m" and (units[place - 1] == "h" or units[place + 1] == "s")
        if field[0] == "[":
            shown[at] = f"{seconds // {'h': 3600, 'm': 60, 's': 1}[unit]:0{width}}"
        elif unit == "y":
            shown[at] = f"{moment.year % 100:02}" if width < 3 else str(moment.year)
        elif width > 2 and unit in "md":
            name = calendar.month_name[moment.month] if unit == "m" else f"{moment:%A}"
            shown[at] = name[:3] if width == 3 else name
        else:
            values = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
            shown[at] = f"{moment.minute if is_minute else values[unit]:0{width}}"
            shown[at] += f".{moment.microsecond:06}"[: len(decimals) + 1] if decimals else ""
    return "".join(shown)
