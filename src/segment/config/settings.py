"""The shape of the settings. Their defaults live in configs/default.yaml alone."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr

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
    unscaled: list[Block]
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
    timezone: str | None
    webhook: SecretStr | None
    keep_runs: Positive | None


class Sink(Section):
    url: SecretStr | None
    table: str


class Dask(Section):
    address: str | None


class Settings(Section):
    inputs: list[str]
    out: Path
    k: SegmentCount | None
    max_k: SegmentCount
    seed: Annotated[int, Field(ge=0, lt=2**31)]
    names: dict[int, str]
    columns: dict[Role, str | None]
    as_of: date | None
    window_days: Positive | None
    encoding: str | None
    separator: str | None
    sheet: str | None
    layout: Literal["lines", "wide", "table"] | None
    decimal: Literal["point", "comma"] | None
    date_order: Literal["day_first", "month_first"] | None
    timezone: str | None
    price_per: Literal["unit", "line"] | None
    discount_unit: Literal["rate", "percent", "amount", "flag", "name"] | None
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
