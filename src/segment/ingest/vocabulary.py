"""What headers and cells mean, as vocabulary.toml lists it."""

import re
import tomllib
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from importlib.resources import files

_DATA = tomllib.loads((files("segment.ingest") / "vocabulary.toml").read_text(encoding="utf-8"))
_CONCEPT = {word: concept for concept, words in _DATA["concepts"].items() for word in words.split()}
_HAN = re.compile("[\u3040-\u9fff]")
_CHINESE = re.compile("(" + "|".join(sorted(filter(_HAN.search, _CONCEPT), key=len, reverse=True)) + ")")
LOOSE = 1000  # added to the rank of a header that holds other words too
LONGEST_HEADER = 80


def _listed(text: str) -> list[str]:
    return re.split(r",\s+", text.strip())


AFTER_DISCOUNT = next(pattern for pattern, words in _DATA["phrases"] if words == "net")
PRESETS = _DATA["presets"]
BLANK = frozenset(["", *_listed(_DATA["cells"]["blank"])])
YES, NO = (frozenset(_listed(_DATA["cells"][name])) for name in ("yes", "no"))
NO_CUSTOMER = sorted(
    {form for word in _listed(_DATA["cells"]["no_customer"]) for form in (word, word.upper(), word.title())} - {"Nan"}
)
TOTAL, CANCELLED, REFUNDED, RETURN, PARTLY = (
    _DATA["cells"][name] for name in ("total", "cancelled", "refunded", "return", "partly")
)
MONTHS = {name: number for number, names in enumerate(_DATA["cells"]["months"], 1) for name in names.split()}
CURRENCY_SIGNS = {sign: codes.split() for sign, codes in _DATA["currencies"].items()}
_CODES = {code for codes in CURRENCY_SIGNS.values() for code in codes}


def plain(text: str) -> str:
    """Lower case, without accents, full-width forms, invisible marks or stray spaces."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) not in ("Mn", "Cf"))
    return " ".join(text.lower().split())


def header_key(header: str) -> str:
    """Equal for headers that differ only in case, accents, spaces and underscores."""
    return re.sub(r"[\s_\-]+", "", plain(header))


@lru_cache(maxsize=4096)
def currency(text: str) -> str | None:
    """The code that `text` stands for, the sign itself where several currencies share it, or None."""
    sign = plain(text).rstrip(".")
    codes = CURRENCY_SIGNS.get(sign, [sign.upper()] if sign.upper() in _CODES else [])
    return codes[0] if len(codes) == 1 else sign if codes else None


def same_currency(one: str, other: str) -> bool:
    return one == other or one in CURRENCY_SIGNS.get(other, ()) or other in CURRENCY_SIGNS.get(one, ())


def header_currency(header: str) -> str | None:
    parts = re.findall(r"[a-z]{0,2}[$€£¥₹]|(?<![a-z])[a-z]{3}(?![a-z])|元", plain(header))
    return next(filter(None, map(currency, parts)), None)


@lru_cache(maxsize=4096)
def concepts(header: str) -> frozenset[str]:
    """The concepts in a header. A word that the vocabulary lacks stands for itself, behind a question mark."""
    with suppress(UnicodeError):
        header = header.encode("cp1252").decode()  # GrÃ¶ÃŸe, saved once too often
    header = re.sub(r"\w*\ufffd\w*", _mended, header)
    text = plain(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header)).replace("_", " ")
    for pattern, words in _DATA["phrases"]:
        text = re.sub(pattern, f" {words} ", text)
    text = re.sub(r"[(\[](.*?)[)\]]", lambda found: f" {found[1]} " if _matters(found[1]) else " ", text)
    parts = [
        word for word in re.findall(r"[^\W\d]+", _CHINESE.sub(r" \1 ", text)) if word in _CONCEPT or not currency(word)
    ]
    found = {_CONCEPT.get(part, f"?{part}") for word in parts for part in _compound(word) or [word]}
    if "email" in found:
        found -= {"personal", "id"}  # an e-mail "address"
    if "customer" in found and found & {"id", "name"}:
        found -= {"member", "user"}
    return frozenset(found - {"filler", "utc"})


@lru_cache(maxsize=4096)
def ranks(header: str) -> dict[str, int]:
    """The roles that a header could name, each with its rank; lower is better."""
    found = concepts(header) if len(header) <= LONGEST_HEADER else frozenset()
    best: dict[str, int] = {}
    for role, rank, name, barred in _names() if any(word[0] != "?" for word in found) else ():
        if name == found:
            best[role] = min(rank, best.get(role, rank))
        elif barred is not None and name < found and not (found - name) & barred:
            best.setdefault(role, rank + LOOSE)
    return best


def decoys(role: str) -> frozenset[str]:
    return frozenset(_DATA["roles"][role]["decoys"].split())


@cache
def _names() -> list[tuple[str, int, frozenset[str], frozenset[str] | None]]:
    return [
        (role, rank, frozenset(name.split()) - {"+"}, decoys(role) if "+" in name else None)
        for role, entry in _DATA["roles"].items()
        for rank, name in enumerate(_listed(entry["names"]))
    ]


def _mended(word: re.Match[str]) -> str:
    """A known word whose accented letter an earlier program has lost."""
    return next(filter(re.compile(word[0].lower().replace("\ufffd", ".")).fullmatch, _CONCEPT), word[0])


def _matters(bracketed: str) -> bool:
    """Brackets mostly hold a unit or a format, which says nothing of the role."""
    known = {_CONCEPT.get(word) for word in bracketed.split()}
    return bool(known & {"percent", "net", "gross", "shipping", "billing", "cost", "tax", "discount"})


def _compound(word: str, depth: int = 3) -> list[str] | None:
    """`word` as known words run together, such as kunden-nummer or cust-id."""
    if word in _CONCEPT:
        return [word]
    for cut in range(len(word) - 2, 1, -1) if depth else ():
        if _CONCEPT.get(word[:cut], "filler") != "filler":
            rest = _compound(word[cut:], depth - 1)
            if rest and (_CONCEPT[rest[-1]] != "filler" or rest[-1] == "at"):
                return [word[:cut], *rest]
    return None
