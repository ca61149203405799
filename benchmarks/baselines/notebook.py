"""Baseline: the article's recipe in plain pandas and scikit-learn. Usage: notebook.py LINES.csv OUT.csv"""

import sys

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler


def load(path: str) -> pd.DataFrame:
    return pd.read_csv(path, parse_dates=["timestamp"])


def per_customer(sales: pd.DataFrame) -> pd.DataFrame:
    clock = sales["timestamp"].dt
    turn = np.exp(2j * np.pi * (60 * clock.hour + clock.minute).to_numpy() / 1440)
    sales["paid"] = sales.eval("quantity * unit_price * (1 - discount_rate)")
    sales["x"], sales["y"] = turn.real, turn.imag
    by = sales.groupby("customer_id")
    table = by[["unit_price", "discount_rate", "x", "y"]].mean()
    table["paid"], table["receipts"] = by["paid"].sum(), by["transaction_id"].nunique()
    table["per_receipt"] = table["paid"] / table["receipts"]
    bought = by["category"].value_counts().unstack(fill_value=0)
    offers = sales.pivot_table("discount_rate", "customer_id", "payment_method", "sum", fill_value=0)
    tastes = pd.DataFrame(TfidfTransformer().fit_transform(bought).toarray(), bought.index, bought.columns)
    return pd.concat([table, tastes, offers.div(by.size(), axis=0)], axis=1)


def recipe() -> Pipeline:
    steps = {"z": StandardScaler(), "pca": PCA(7), "kmeans": KMeans(5, n_init=10, random_state=0)}
    return Pipeline(list(steps.items()))


if __name__ == "__main__":
    customers = per_customer(load(sys.argv[1]))
    customers.assign(segment=recipe().fit_predict(customers))["segment"].to_csv(sys.argv[2])
