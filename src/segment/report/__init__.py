"""The result as a page, as plots for MLflow, and as a workbook."""

from segment.report.page import plots, render

__all__ = ["plots", "render"]
