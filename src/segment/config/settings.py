"""The shape of the settings. Their defaults live in configs/default.yaml alone."""

import codecs
import zoneinfo
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr

Role = Literal[
    "customer",
    "transaction",
    "timestamp",
    "time",
    "category",
    "product",
    "quantity",
    "unit_price",
    "amount",
    "discount",
    "payment",
    "store",
    "status",
]
Block = Literal["value", "price", "time", "categories", "rhythm", "measures"]
SegmentCount = Annotated[int, Field(ge=2, le=50)]
Positive = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, le=1)]
SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


def _listed(value: Any) -> Any:
    values = [] if value is None else [value] if isinstance(value, str | int | Path) else value
    return (
        [str(each) if isinstance(each, Path) else each for each in values]
        if isinstance(values, list | tuple)
        else values
    )


def _date(value: Any) -> date:
    """Any spelling that is whole and cannot be misread."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    from dateutil.parser import parse

    text = str(value).strip()
    orders = (False, False) if text[:4].isdigit() else (True, "." in text)
    with suppress(ValueError, OverflowError):
        readings = {
            parse(text, default=datetime(2000 + 4 * n, 1 + n, 1 + n), dayfirst=o).date() for n, o in enumerate(orders)
        }
        if len(readings) == 1:
            return readings.pop()
    raise ValueError("should be a date written as YYYY-MM-DD")


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError, ValueError:
        raise ValueError("should be a text encoding, such as utf-8, cp1252 or gbk") from None
    return codecs.lookup(name).name


def _separator(text: str) -> str:
    text = SEPARATORS.get(text.lower(), text)
    if len(text) != 1 or text in '"\r\n':
        raise ValueError("should be one character, or tab")
    return text


def _zone(name: str) -> str:
    try:
        return zoneinfo.ZoneInfo(name).key
    except zoneinfo.ZoneInfoNotFoundError, ValueError, OSError:
        raise ValueError("should be a time zone, such as Europe/Berlin or Asia/Shanghai") from None


Zone = Annotated[str, AfterValidator(_zone)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, hide_input_in_errors=True)


class Sql(Section):
    url: SecretStr | None
    query: str | None


class Features(Section):
    value: bool
    price: bool
    time: bool
    categories: bool
    rhythm: bool
    max_categories: Annotated[int, Field(ge=2, le=2000)]


class Scaling(Section):
    log: bool
    rows: bool
    unscaled: Annotated[list[Block], BeforeValidator(_listed)]
    balance: bool


class Reduction(Section):
    method: Literal["pca", "robust", "kernel", "incremental", "autoencoder"]
    truncation: Literal["loadings", "elbow", "variance", "fixed", "f1"]
    variance: Share
    count: Positive
    labels: Path | None
    label_column: str


class Report(Section):
    map: Literal["pca", "tsne", "umap"]
    excel: bool


class Tracking(Section):
    experiment: str
    model_name: str


class Schedule(Section):
    score: str | None
    refit: str | None
    timezone: Zone | None
    webhook: SecretStr | None
    keep_runs: Positive | None


class Sink(Section):
    url: SecretStr | None
    table: str


class Dask(Section):
    address: str | None


class Settings(Section):
    inputs: Annotated[list[str], BeforeValidator(_listed)]
    out: Path
    k: SegmentCount | None
    max_k: SegmentCount
    seed: Annotated[int, Field(ge=0, lt=2**31)]
    names: dict[int, str]
    columns: dict[Role, str | None]
    no_customer: Annotated[list[str], BeforeValidator(_listed)] | None
    as_of: Annotated[date, BeforeValidator(_date)] | None
    window_days: Positive | None
    encoding: Annotated[str, AfterValidator(_encoding)] | None
    separator: Annotated[str, AfterValidator(_separator)] | None
    sheet: str | None
    layout: Literal["lines", "wide", "table"] | None
    decimal: Literal["point", "comma"] | None
    date_order: Literal["day_first", "month_first", "year_first"] | None
    timezone: Zone | None
    price_per: Literal["unit", "line"] | None
    discount_unit: (
        Literal["rate", "percent", "amount", "unit_amount", "paid_share", "paid_tenths", "paid_percent", "flag", "name"]
        | None
    )
    currency: str | None
    max_unreadable_share: Share
    sql: Sql
    features: Features
    scaling: Scaling
    reduction: Reduction
    report: Report
    tracking: Tracking
    schedule: Schedule
    sink: Sink
    dask: Dask
