"""Baseline: notebook.py under Prefect, pandera and MLflow as they come. Usage: stack.py LINES.csv OUT.csv

Its stores go in the working folder. The benchmark turns the libraries' telemetry off.
"""

import sys

import mlflow
import notebook
import pandas as pd
import pandera.pandas as pa
from prefect import flow, task
from sklearn.pipeline import Pipeline


class Sales(pa.DataFrameModel):
    customer_id: str
    category: str
    payment_method: str
    quantity: int = pa.Field(ge=1)
    unit_price: float = pa.Field(ge=0)
    discount_rate: float = pa.Field(ge=0, le=1)


@task
def validated(path: str) -> pd.DataFrame:
    return Sales.validate(notebook.load(path), lazy=True)


@task
def fitted(customers: pd.DataFrame) -> Pipeline:
    return notebook.recipe().fit(customers)


@task
def record(model: Pipeline, customers: pd.DataFrame, out: str) -> None:
    segments = pd.Series(model.predict(customers), customers.index, name="segment")
    segments.to_csv(out)
    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    with mlflow.start_run():
        mlflow.log_table(customers.groupby(segments).mean(), "profiles.json")
        mlflow.sklearn.log_model(model, name="model")


@flow
def job(path: str, out: str) -> None:
    customers = task(notebook.per_customer)(validated(path))
    record(fitted(customers), customers, out)


if __name__ == "__main__":
    job(*sys.argv[1:])
