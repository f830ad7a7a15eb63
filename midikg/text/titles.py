"""Parsing a title into form, number, key, codes, movement, instruments and name."""

import re
from dataclasses import dataclass, field

from midikg.text.codes import Code, take_codes
from midikg.text.folding import ROMAN, fold, listed, numeral
from midikg.text.keys import KeyName, take_key
from midikg.text.lexicon import (
    CYCLES,
    ENSEMBLE_FORMS,
    MOVEMENT_FORMS,
    MULTI_MOVEMENT,
    TERMS,
    Sense,
    is_section,
    terms_of,
    tokenize,
)
from midikg.text.movements import split_title

_QUOTED = re.compile(r"''|(?<![^ (])'(?=\w)|'(?=$|[,)])")
_EXCERPT = re.compile(r"[ ,]*\(?\b(?:extraits?|excerpts?|auszuge?|highlights)\b(?! d)\)?[ :,]*")
_UNOPENED = re.compile(r'^([^"]*(?:\d[a-z]?|[,/:]) |)([^"]*[^\s"(])"')
_SEVERAL = re.compile(r"\bnos[ .]*\d+(?: ?[-,] ?\d+)+|\bnos?[ .]*\d+ ?(?:&|and|et|to) ?\d+\b")
_LETTERED = re.compile(r"(?:(?<=\w )|(?<= [ivx])|(?<=[ivx]{2})|(?<=\d))[a-f]$")
_DIGIT = re.compile(r"\d")
_LOWER_CASE_KEY = re.compile(r"[A-Z].* in [a-h]\b")
_NUMBER_SIGNS = frozenset(["no", "nr", "n", "num", "numero", "number", "nos", "#"])
_BOOKS = listed("book livre buch libro heft band volume vol cahier teil bk")
_AFTER = frozenset(["after", "nach", "apres"])
_ARRANGED = listed("arr arrange arranged arrangement transcription transcr transcribed")
_SOLO = listed("solo seul seule sola unaccompanied")
_VOICE_PARTS = frozenset(["part", "parts", "parties", "voice"])  # "two-part inventions"


@dataclass(slots=True)
class Title:
    """The fields of one title. Words are folded, and put into English where the lexicon can."""

    forms: list[str] = field(default_factory=list)
    number: int = 0
    bare: bool = False  # the number is in digits with no "no.", so it may be an opus or a movement
    letter: str = ""  # the b of "Chemins IIb" and of "Tempi B"
    book: int = 0
    year: int = 0
    key: KeyName | None = None
    codes: tuple[Code, ...] = ()
    owner: str = ""  # the composer whom a code gives away
    instruments: dict[str, int] = field(default_factory=dict)  # how many; 0 if just "several"
    voices: int = 0  # the 4 of "Canon a 4"
    name: list[str] = field(default_factory=list)  # the words that no other field explains
    nickname: list[str] = field(default_factory=list)  # those in quotes, brackets or at the end
    second_nickname: int = 0  # where in `nickname` another pair of brackets opens
    collection: list[str] = field(default_factory=list)  # the name before a colon
    movement: list[str] | None = None
    movement_number: int = 0
    count: int = 0  # the 12 of "12 Études"
    plural: bool = False
    from_folder: bool = False  # the file's own name says nothing, so it may be only a part
    excerpts: bool = False  # of the work, without saying which
    arranged: bool = False
    unaccompanied: bool = False

    @property
    def is_set(self) -> bool:
        """Whether the title counts its works, numbers their book, or gives a range of codes."""
        is_volume = bool(self.book) or not CYCLES.isdisjoint(self.name)
        return (
            (is_volume and (self.plural or not self.forms) and not self.number)
            or (self.count > 1 and (self.plural or not self.forms))
            or any(code.last for code in self.codes)
        )


def parse_title(text: str) -> Title:
    """Parse a title in English, French, German, Italian or Spanish.

    >>> title = parse_title("Klaviersonate Nr. 14 cis-Moll op. 27 Nr. 2 „Mondschein“: III. Presto")
    >>> title.forms, title.number, str(title.key), str(title.codes[0])
    (['sonata'], 14, 'C-sharp minor', 'Op. 27 no. 2')
    >>> title.instruments, title.nickname, title.movement_number, title.movement
    ({'piano': 1}, ['moonlight'], 3, ['presto'])
    """
    folded = fold(text).replace("_", " ")
    if "'" in folded:
        folded = _QUOTED.sub('"', folded)
    if '"' in folded and not folded.startswith('"'):
        folded = _UNOPENED.sub(
            r'\1"\2"', folded.removesuffix('"') if _has_stray(folded) else folded
        )
    folded, excerpts = _without_excerpt_mark(folded)
    work, movement, movement_number, collection, act = split_title(folded)
    title = _parse(work, text)
    if collection:
        title = within(title, _parse(collection, text))
    if movement is not None:
        inner = _parse(movement, text)
        if _is_member(inner, title, movement_number):
            return within(inner, title, movement_number)
        _add_movement(title, inner, movement_number)
        if act:  # it holds many numbers, as a book does
            title.book, title.movement = act, title.movement or ["act"]
    elif _ends_in_first_line(title, work):
        title.movement, title.nickname = title.nickname, []
    elif len(title.forms) > 1:
        _find_unmarked_movement(title, work)
    if title.key and not title.key.mode and _LOWER_CASE_KEY.search(text):
        title.key = title.key._replace(mode="minor")
    if not title.forms and not title.name:
        title.name, title.nickname = title.nickname, []
    title.excerpts = excerpts and title.movement is None
    return title


def _has_stray(folded: str) -> bool:
    """A table that was quoted twice moves a title's first quotation mark to its end."""
    return folded.endswith('"') and folded.count('"') > 1 and bool(_UNOPENED.match(folded))


def _without_excerpt_mark(folded: str) -> tuple[str, bool]:
    """What follows "(excerpt)" names the excerpt. If nothing does, say so."""
    found = _EXCERPT.search(folded) if "x" in folded or "g" in folded else None
    if not found:
        return folded, False
    before, after = folded[: found.start()], folded[found.end() :]
    return (f"{before} | {after}", False) if before and after else (before + after, True)


def _is_member(inner: Title, outer: Title, place: int) -> bool:
    """What has a code of its own, or a place in a set of works, is a work and not a movement."""
    if outer.codes and set(inner.codes).difference(outer.codes):
        return MULTI_MOVEMENT.isdisjoint(outer.forms) or outer.plural
    return (outer.is_set or outer.plural) and bool(place or inner.number or inner.codes)


def within(member: Title, collection: Title, place: int = 0) -> Title:
    """Fill the gaps of a work's title from the title of its collection."""
    place = place or member.number
    if not member.codes and place:
        whole = [code for code in collection.codes if not code.last]
        member.codes = tuple(code._replace(sub=code.sub or place) for code in whole)
        member.owner = collection.owner
        member.number = member.number or (0 if whole else place)
    if all(TERMS[form].kind == "tempo" for form in member.forms) and collection.plural:
        member.forms = collection.forms
    member.collection = collection.name + collection.nickname
    member.book = member.book or collection.book
    member.instruments = member.instruments or collection.instruments
    return member


def _ends_in_first_line(title: Title, folded: str) -> bool:
    """Say whether the title is an opera's name followed by an aria's words in quotes."""
    is_plain = not (title.forms or title.codes or title.count)
    return is_plain and bool(title.name and title.nickname) and folded.find('"') > 0


def _add_movement(title: Title, movement: Title, number: int) -> None:
    """The movement's own key is dropped, since it need not be the work's."""
    is_short = title.forms and not (title.plural or title.name) and all(map(_is_short, title.forms))
    if is_short and not number and not movement.forms:
        title.nickname += movement.name + movement.nickname  # "Chorale: Sleepers awake"
        return
    if title.forms and number and not movement.forms and not movement.name:
        title.nickname += movement.nickname  # 'Symphony no. 38, 2nd movement "Prague"'
        movement.nickname = []
    title.movement = movement.forms + movement.name + movement.nickname
    title.movement_number = number
    title.codes, title.owner = title.codes + movement.codes, title.owner or movement.owner
    title.arranged = title.arranged or movement.arranged
    if not title.forms and not title.name and not title.codes:
        title.key = title.key or movement.key
    _find_unmarked_movement(title, "")


def _is_short(form: str) -> bool:
    return form not in MULTI_MOVEMENT and form != "variations"


def _find_unmarked_movement(title: Title, folded: str) -> None:
    """In "Suite no. 1 Courante" the dance is a movement, but not in "Concerto and Fugue"."""
    parts = [form for form in title.forms if is_section(form)]
    if not parts or (MULTI_MOVEMENT.isdisjoint(title.forms) and title.forms[0] != "variations"):
        return
    if len(title.forms) == 2 and re.match(r"\W*\w+ (?:and|et|und|e|y) ", folded):
        return
    title.forms = [form for form in title.forms if form not in parts]
    title.movement = parts + (title.movement or [])


def _parse(folded: str, typed: str) -> Title:
    title = Title()
    if "no" in folded and _SEVERAL.search(folded):
        title.count, folded = 2, _SEVERAL.sub(" , ", folded)
    if _DIGIT.search(folded):
        title.codes, title.owner, folded = take_codes(folded, typed)
    title.key, folded = take_key(folded)
    if (last := _LETTERED.search(folded)) and _is_series(folded[: last.start()]):
        title.letter, folded = last[0], folded[: last.start()]
    _Reader(title, tokenize(folded)).read()
    if len(title.forms) > 1 and not ENSEMBLE_FORMS.isdisjoint(title.forms):
        # In "Bagatelles for Wind Quintet" and "Trio Sonata" the ensemble is not the form.
        others = [form for form in title.forms if form not in ENSEMBLE_FORMS]
        title.forms = title.forms if all(map(is_section, others)) else others
    return title


def _is_series(before: str) -> bool:
    """A last letter counts behind a numeral or a name. Behind a form it may be a key."""
    words = tokenize(before)
    if len(words) > 1 and numeral(words[-1]):
        return True
    return before.endswith(" ") and {terms_of(word)[-1].kind for word in words[-1:]} == {"word"}


class _Reader:
    """Reads the words that remain of a title, from left to right, into its fields."""

    def __init__(self, title: Title, tokens: list[str]) -> None:
        self.title, self.tokens = title, [*tokens, "", ""]
        self.position = 0
        self.quoted = False
        self.aside = False  # past the main phrase: in brackets, or behind a number, key or code
        self.quantity = 0

    def read(self) -> None:
        title = self.title
        while token := self.tokens[self.position]:
            self.position += 1
            if token == '"':
                self.quoted = not self.quoted
            elif token in "(),":
                if token == "(" and not title.second_nickname:
                    title.second_nickname = len(title.nickname)
                opens_aside = token == "(" or self._following().kind in ("form", "cardinal")
                self.aside = self.aside or bool(title.forms or (title.name and opens_aside))
            elif token in _BOOKS and self._next_numeral():
                title.book = self._take_numeral()
            elif token in _NUMBER_SIGNS and self._next_numeral():
                self._set_number(self._take_numeral())
            elif (token[0].isdigit() and token not in TERMS) or (
                token in ROMAN and self._is_roman_number(token)
            ):
                self._read_numeral(token)
            elif token in _AFTER and (title.forms and not self.quoted):
                self.aside = True
            elif token in _SOLO:
                title.unaccompanied = True
            elif token in _ARRANGED:
                title.arranged = self.aside = True
            else:
                for term in terms_of(token):
                    self._read_term(term)
        title.nickname = [word for word in title.nickname if word not in title.forms]

    def _next_numeral(self) -> int:
        if self.tokens[self.position] == "o":  # what is left of a degree sign
            self.position += 1
        token = self.tokens[self.position]
        if token in TERMS and TERMS[token].kind == "cardinal":
            return int(TERMS[token].meaning)
        return numeral(token.rstrip(".aeo")[:6])

    def _take_numeral(self) -> int:
        value = self._next_numeral()
        self.position += 1
        return value

    def _set_number(self, number: int, *, bare: bool = False) -> None:
        title = self.title
        follows_cycle = self._previous().meaning in CYCLES or self._previous(2).meaning in CYCLES
        if follows_cycle and number < 4 and not title.book:
            title.book = number
        elif not title.number:
            title.number, title.bare = number, bare
        elif bare and number < 20:
            title.movement, title.movement_number = [], number  # the 2 of "Sonata 8-2"
        self.aside = self.aside or bool(title.forms or title.name)

    def _previous(self, steps: int = 1) -> Sense:
        place = self.position - 1 - steps
        return terms_of(self.tokens[place])[-1] if place >= 0 else Sense("filler", "")

    def _is_roman_number(self, token: str) -> bool:
        """ "I" is also a word, so it counts only at the end of a phrase."""
        ends = self.tokens[self.position] in ("", ",", "(", ")", '"')
        return self.position > 1 and (ends or token != "i") and not self.quoted

    def _read_numeral(self, token: str) -> None:
        digits = token.rstrip("adehmnorst.") if token[0].isdigit() else token
        value = numeral(digits[:6])
        previous = self.tokens[self.position - 2] if self.position > 1 else ""
        following = self._following()
        is_known = self.title.forms and (self.title.number or self.title.codes)
        if digits != token and self.title.number and not following.meaning:
            self._set_number(value, bare=True)  # "Sonata 2 3rd"
        elif digits != token and following.kind != "filler":
            self._read_term(Sense("ordinal", str(value)))
        elif following.kind == "tempo" or (following.meaning in MOVEMENT_FORMS and is_known):
            self.title.movement_number = value
        elif not previous and following.meaning.isdigit():
            self._set_number(value, bare=True)  # "570 2"
        elif not previous and token[0] == "0" and following.meaning:
            self.title.movement_number = value  # a track's number
        elif following.meaning in _VOICE_PARTS:
            self.position += 1
        elif previous == "a" and value < 13 and following.kind != "instrument":
            self.title.voices = value
        elif 1400 < value < 2100 and (self.aside or previous in ("(", ",")):
            self.title.year = value
        elif value > 1400 or self.quoted or (not previous and following.meaning in ("", ",")):
            self._add_word(str(value))
        elif following.kind == "instrument" and (following.plural or self.title.forms):
            self.quantity = value
        elif not previous or (following.plural and following.kind == "form"):
            self._read_term(Sense("cardinal", str(value)))
        elif self.title.codes and previous == "," and self.title.codes[-1].sub and value < 10:
            self.title.movement, self.title.movement_number = [], value  # "op. 36 no. 1 2"
        else:
            self._set_number(value, bare=token.isdigit())

    def _following(self) -> Sense:
        token = self.tokens[self.position]
        return terms_of(token)[-1] if token else Sense("filler", "")

    def _read_term(self, term: Sense) -> None:
        title, kind = self.title, term.kind
        if kind == "filler" or (
            len(term.meaning) == 1 and kind == "word" and term.meaning.isascii()
        ):
            return
        if kind == "word" or (
            self.quoted and (title.forms or kind != "form") and kind != "cardinal"
        ):
            self._add_word(term.meaning)
        elif kind in ("form", "tempo"):
            if term.meaning not in title.forms:
                title.forms.append(term.meaning)
            title.plural = title.plural or term.plural
        elif kind == "instrument":
            if not (term.meaning == "keyboard" and self._previous().meaning in CYCLES):
                title.instruments[term.meaning] = self.quantity or int(not term.plural)
            self.quantity = 0
        else:
            self._read_number_word(term)

    def _read_number_word(self, term: Sense) -> None:
        title, value, following = self.title, int(term.meaning), self._following()
        if term.kind == "ordinal":
            if following.meaning in _BOOKS:
                title.book = value
                self.position += 1
            elif following.kind in ("form", "instrument") or title.forms or not title.name:
                title.number = title.number or value
            else:
                self._add_word(term.meaning)
        elif following.meaning in _VOICE_PARTS:
            self.position += 1
        elif value == 1:
            self._add_word("one")
        elif (
            self.position > 1 and self.tokens[self.position - 2] == "a" and title.forms + title.name
        ):
            title.voices = value
        elif following.kind == "instrument" and (following.plural or title.forms or title.name):
            self.quantity = value
        elif not title.forms and not title.name and not self.quoted and following.meaning:
            title.count = value
        else:
            self._add_word(term.meaning)

    def _add_word(self, word: str) -> None:
        is_aside = (self.quoted or self.aside) and word not in CYCLES
        (self.title.nickname if is_aside else self.title.name).append(word)
