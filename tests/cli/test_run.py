import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.commands import Shop, contents, eventually, whole_result

FILES = "segments.csv segments.parquet profiles.csv components.csv loadings.csv affinities.csv rejected.csv report.html"
STEPS = {"ingest", "build_features", "reduce", "cluster", "describe", "write_files", "log_to_mlflow", "replace_result"}
SALES = ".segment/demo/sales-20000.csv"
HELP = """
import sys
from segment.cli import segment
segment(["--help"], standalone_mode=False)
assert not {"numpy", "polars", "pydantic", "prefect", "mlflow"} & set(sys.modules)
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A demo, a move of the whole folder, and a scoring."""
    first = Shop(tmp_path_factory.mktemp("demo"))
    (first.folder / ".env").write_text("PREFECT_API_URL=not-an-address\n")
    demo, left = first.run("demo", "--lines", 20_000), first.processes()
    shop = Shop(first.folder.rename(first.folder.with_name("my shop? 100% [é]")))
    shop.demo, shop.left = demo, left
    shop.score = shop.run("score", SALES, "--model", "models:/segment/1", "--out", "scored")
    assert not first.folder.exists()
    return shop


def test_help_loads_no_heavy_library(tmp_path):
    assert "rollback" in Shop(tmp_path).run("-c", HELP, program="python").stdout
    assert not list(tmp_path.iterdir())


def test_the_demo_writes_a_whole_result_and_leaves_nothing_else(shop):
    assert whole_result(shop.folder / "segment-demo") == shop.summary("segment-demo")["customers"]
    assert set(FILES.split()) <= {path.name for path in (shop.folder / "segment-demo").iterdir()}
    assert {path.name for path in shop.folder.iterdir() if path.is_dir()} == {".segment", "segment-demo", "scored"}
    assert shop.left == []


def test_the_terminal_shows_a_short_table_and_no_noise(shop):
    assert (
        len(re.findall(r"^ \d  \w.* \d\d:\d\d$", shop.demo.stdout, re.MULTILINE)) == shop.summary("segment-demo")["k"]
    )
    assert len(shop.demo.stderr.splitlines()) < 25
    assert not re.search(r"INFO|WARNING|Warning|\d\d:\d\d:\d\d", shop.demo.stderr + shop.score.stderr)
    assert "0.0% of the customers seen before have changed segment" in shop.score.stderr


def test_prefect_has_the_flow_and_its_tasks_as_completed(shop):
    query = """SELECT task_run.name, task_run.state_type, flow_run.state_type FROM task_run
        JOIN flow_run ON flow_run.id = flow_run_id JOIN flow ON flow.id = flow_id WHERE flow.name = 'segment-customers'
        AND flow_run.start_time = (SELECT min(start_time) FROM flow_run)"""
    found = {(name.rpartition("-")[0], *states) for name, *states in shop.prefect(query)}
    assert {(step, "COMPLETED", "COMPLETED") for step in STEPS} <= found


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        (["empty.csv"], "empty"),
        (["anonymous.csv"], "customer"),
        (["same.csv"], "customers"),
        ([SALES, "--out", "empty.csv/below"], "not a folder"),
        ([SALES, "--set", "seeed=1"], "seed"),
        ([], "Name an input"),
    ],
)
def test_bad_input_gives_one_message_and_touches_no_result(shop, arguments, cause):
    (shop.folder / "empty.csv").touch()
    (shop.folder / "anonymous.csv").write_text("date,category,amount\n2024-01-20,Tea,3\n2024-01-21,Milk,4\n")
    (shop.folder / "same.csv").write_text("customer_id,category,amount\n" + "".join(f"{n},Tea,3\n" for n in "ABCD"))
    before = contents(shop.folder / "segment-demo")
    errors = shop.run("run", "--out", "segment-demo", *arguments, status=2).stderr
    assert errors.count("Error:") == 1 and cause in errors.partition("Error:")[2]
    assert contents(shop.folder / "segment-demo") == before
    assert shop.processes() == []


def test_the_mlflow_ui_shows_a_run_and_compares_two(shop):
    fit, scoring = (shop.summary(out)["mlflow_run_id"] for out in ("segment-demo", "scored"))
    with shop.running("ui", "--port", 0) as (_, log), sync_playwright() as playwright:
        link = eventually(lambda: re.search(r"http://\S+", log.read_text()))[0]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1700, "height": 1000})
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page.goto(link)
        page.get_by_role("link", name=re.compile("^fit k=")).click()
        expect(page.get_by_text(f"{shop.summary('segment-demo')['customers']:,} customers")).to_be_visible()
        page.get_by_role("tab", name="Artifacts").click()
        for name, text in [("profiles.csv", "segment_name"), ("loadings.csv", "feature")]:
            page.get_by_text(name, exact=True).first.click()
            expect(page.get_by_text(text, exact=True).first).to_be_visible()
        for name in ("scree.svg", "loadings.svg"):
            page.get_by_text(name, exact=True).first.click()
            page.wait_for_function("name => document.querySelector(`img[alt='${name}']`)?.naturalWidth", arg=name)
        page.get_by_text("report.html", exact=True).first.click()
        expect(page.frame_locator("iframe").locator("h1")).to_be_visible()
        page.goto(f'{link.partition("#")[0]}#/compare-runs?runs=["{fit}","{scoring}"]&experiments=["1"]')
        expect(page.get_by_text("Comparing 2 Runs").first).to_be_visible()
    eventually(lambda: not shop.processes(), 30)
