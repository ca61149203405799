"""The result's tables as one page."""

from segment.result import Result


def render(result: Result) -> str:
    tables = "".join(f"<h2>{name}</h2>{table.to_html(index=False)}" for name, table in result.tables().items())
    return f'<!doctype html><meta charset="utf-8"><title>Customer segments</title>{tables}'


def plots(result: Result) -> dict[str, str]:
    return {}
