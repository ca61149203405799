from dataclasses import replace

import openpyxl
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from segment.report.excel import write_workbook


@pytest.fixture
def written(tmp_path):
    def write(result):
        write_workbook(result, tmp_path / "segments.xlsx")
        return tmp_path / "segments.xlsx"

    return write


def test_every_shape_keeps_its_assignments_exactly(written, any_result):
    segments = any_result.segments.with_columns(pl.col("flag").replace("", None))
    read = pl.read_excel(
        written(any_result), sheet_name="Assignments", schema_overrides=segments.schema, drop_empty_cols=False
    )
    assert_frame_equal(read, segments, check_exact=True)


def test_tables_are_formatted_for_reading(written, result_of):
    result = result_of("demo")
    book = openpyxl.load_workbook(written(result))
    assert {"Profiles", "Loadings", "Bundles", "Assignments"} <= set(book.sheetnames)
    cells = {header.value: cell for header, cell in zip(book["Profiles"][1], book["Profiles"][2], strict=True)}
    assert cells["Customer share"].value == pytest.approx(result.profiles[0].customer_share, abs=1e-4)
    assert (cells["Customer share"].number_format, cells["Sales"].number_format) == ("0.0%", "#,##0.00")
    assert all(sheet.freeze_panes and sheet.auto_filter.ref == sheet.dimensions for sheet in book)


def test_ids_are_text_and_nothing_is_a_formula(written, result_of):
    book = openpyxl.load_workbook(written(result_of("hostile")))
    assert {"=1+1", "007", "12345678901234567890"} <= {cell.value for cell in book["Assignments"]["A"]}
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}


def test_control_characters_and_excels_own_escapes_come_back(written, result_of, hostile_texts):
    fit = result_of("table")
    ids = [*hostile_texts, " padded ", "two\r\nlines"]
    segments = fit.segments.head(len(ids)).with_columns(customer_id=pl.Series(ids))
    read = pl.read_excel(written(replace(fit, segments=segments)), sheet_name="Assignments")
    assert read["customer_id"].to_list() == ids


def test_customers_past_a_sheets_limit_go_on_to_the_next(written, result_of):
    segments = pl.select(customer_id=pl.int_range(1_048_577).cast(pl.String))
    book = openpyxl.load_workbook(written(replace(result_of("table"), segments=segments)), read_only=True)
    assert book["Assignments"].max_row == 1_048_576
    assert list(book["Assignments 2"].values) == [("customer_id",), ("1048575",), ("1048576",)]
