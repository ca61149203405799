"""The user's own label for each customer, against which truncation by F1 is judged."""

import numpy as np
import polars as pl

from segment.config import Settings
from segment.errors import InputError
from segment.ingest import read_table
from segment.schemas.lines import MEASURE
from segment.sums import Sums, id_key, name_key

MIN_LABELLED, MOST_CLASSES = 20, 50


def known_labels(sums: Sums, rows: np.ndarray, settings: Settings) -> np.ndarray:
    """The labels of these rows' customers, with None where there is none."""
    path, column = settings.reduction.labels, settings.reduction.label_column
    if path:
        given = read_table(path, ["customer_id", column]).drop_nulls(["customer_id", column])
        given = pl.DataFrame({"key": id_key(given["customer_id"]), "label": name_key(given[column])}).unique()
        if given["key"].is_duplicated().any():
            raise InputError(f"{path.name} gives some customers more than one {column!r}. Keep one row for each.")
        labels = id_key(sums.customers.gather(rows)).replace_strict(given["key"], given["label"], default=None)
    elif MEASURE + column in sums.totals:
        labels = pl.Series(sums.totals[MEASURE + column][rows], nan_to_null=True).cast(pl.String)
    else:
        raise InputError("Truncation by F1 needs reduction.labels: a file with a customer column and a label column.")
    count, classes = labels.count(), labels.drop_nulls().n_unique()
    if count < MIN_LABELLED or not 2 <= classes <= min(MOST_CLASSES, count // 4):
        raise InputError(
            f"Truncation by F1 needs at least {MIN_LABELLED} labelled customers in 2 to {MOST_CLASSES} classes, "
            f"but {column!r} labels {count:,} of these customers, in {classes:,} classes."
        )
    return np.array(labels.to_list(), dtype=object)
