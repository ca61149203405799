"""Fill the templates. Whatever is put into one is escaped."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from segment.report import words

# A segment's number always goes with its colour, for readers who can't tell colours apart and for grey print.
COLOURS = (
    *("#1d5fa8", "#d4700a", "#12876f", "#b8396b", "#6b55b5", "#8a6d1b"),
    *("#1788b0", "#c03d2b", "#5c8a21", "#9a4fa3", "#54657a", "#7d4b32"),
)


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values).lstrip()


def colour(segment: int) -> str:
    """By id, so that a segment keeps its colour from one run to the next."""
    return COLOURS[(segment - 1) % len(COLOURS)]


def extent(share: float) -> str:
    return f"{100 * min(1, max(0, share)):.2f}%"


def digest(script: str) -> str:
    """By which the page's policy allows its own script and no other."""
    return b64encode(sha256(script.encode()).digest()).decode()


def _finished(value: Any) -> Any:
    return words.printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finished,
        lstrip_blocks=True,
        optimized=False,  # each template is filled once, so compiling is the cost
    )
    wording = (
        words.label,
        words.width,
        words.counted,
        words.percent,
        words.fixed,
        words.signed,
        words.times,
        words.day,
    )
    environment.filters |= {each.__name__: each for each in (*wording, words.joined, colour, extent, digest)}
    environment.filters["whole"] = "{:,}".format
    return environment
