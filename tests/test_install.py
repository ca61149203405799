"""Segment as users install it, outside the checkout, and its schedules on real servers."""

import os
import re
import shutil
import signal
import site
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from pathlib import Path
from urllib.request import urlopen

import httpx
import pytest
import sqlalchemy as sql
import yaml

from segment import demo
from segment.runtime.environment import NO_TELEMETRY
from tests import webhook
from tests.commands import PROGRAMS, Shop, contents, eventually, free_port, whole_result

ROOT = Path(__file__).parent.parent
OFTEN = "* * * * * */10"  # the sixth field is seconds


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def install(source, folder):
    """A new environment that has Segment from `source`, and borrows this one's libraries."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(PROGRAMS / "uv", "pip", "install", "--quiet", "--no-deps", "--compile-bytecode", "-p", folder, source)
    next(folder.glob("lib/*/site-packages")).joinpath("libraries.pth").write_text("\n".join(site.getsitepackages()))
    assert str(folder) in run(folder / "bin" / "python", "-c", "import segment; print(segment.__file__)", cwd=folder)
    return folder / "bin"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the checkout as it stands."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("src", "flows", "schemas", "configs"):
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for path in filter(Path.is_file, ROOT.iterdir()):
        if path.name != ".git":
            shutil.copy(path, folder)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "All", "--no-gpg-sign"]):
        run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(PROGRAMS / "uv", "build", "--quiet", "--out-dir", folder, source)  # by way of the sdist
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("environment"))


def test_the_wheel_holds_the_package_and_nothing_else(source, wheel):
    names = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name]
    tracked = run("git", "ls-files", "src", "flows", "schemas", "configs", cwd=source).split()
    files = [name for name in tracked if not (source / name).is_symlink()]
    assert sorted(names) == sorted("segment/" + name.removeprefix("src/segment/") for name in files)


def test_the_demo_runs_from_a_git_url(source, tmp_path):
    shop = Shop(tmp_path, install(f"git+{source.as_uri()}", tmp_path / "environment"))
    shop.run("demo", "--lines", 5_000)
    assert whole_result(tmp_path / "segment-demo")
    assert f"git+{source.as_uri()}@" in next(shop.workspace.rglob("requirements.txt")).read_text()


def test_serve_fires_by_itself_and_leaves_nothing_when_killed(programs, tmp_path):
    shop = Shop(tmp_path, programs)
    demo.write_shop(tmp_path / "sales.csv", 10_000)
    schedule = {"score": OFTEN, "timezone": "Asia/Shanghai"}
    (tmp_path / "segment.yaml").write_text(yaml.safe_dump({"inputs": ["*.csv"], "k": 5, "schedule": schedule}))
    with shop.running("serve", "--config", "segment.yaml", "--port", 0, "--mlflow-port", 0) as (process, log):
        prefect = eventually(lambda: re.search(r"Prefect: (\S+)", log.read_text()))[1]
        done = "SELECT start_time, end_time FROM flow_run WHERE state_type = 'COMPLETED' AND auto_scheduled ORDER BY 1"
        first, second = eventually(lambda: len(runs := shop.prefect(done)) > 1 and runs[:2], 300)
        assert first[1] <= second[0]
        deployments = httpx.post(f"{prefect}/api/deployments/filter").json()
        assert [each["schedules"][0]["schedule"]["timezone"] for each in deployments] == ["Asia/Shanghai"] * 2
        assert httpx.get(prefect, follow_redirects=True).headers["content-type"].startswith("text/html")
        assert httpx.get(f"{prefect}/api/health", headers={"origin": "http://example.com"}).status_code == 403
        summary = httpx.get(f"{prefect}/api/artifacts/segment-summary/latest").json()["data"]
        assert urlopen(re.search(r"MLflow\]\((\S+)#", summary)[1]).status == 200
        eventually(lambda: shop.prefect("SELECT 1 FROM flow_run WHERE state_type = 'RUNNING'"))
        process.send_signal(signal.SIGKILL)
    eventually(lambda: not shop.processes(), 30)
    assert not shop.prefect("SELECT name FROM flow_run WHERE state_type IN ('PENDING', 'RUNNING')")
    assert shop.summary()["drift"]["recommendation"] == "keep"


def test_a_work_pool_fires_with_postgresql_as_source_sink_and_mlflow_store(programs, postgres, tmp_path):
    database = sql.create_engine(postgres.url, poolclass=sql.NullPool, isolation_level="AUTOCOMMIT")
    demo.shop(10_000).to_pandas().to_sql("pool_sales", database, index=False)
    with database.connect() as connection:
        connection.exec_driver_sql("CREATE DATABASE mlflow")
    for name in ("shop", "servers"):
        (tmp_path / name).mkdir()
    prefect_port, mlflow_port = free_port(), free_port()
    api, tracking = f"http://127.0.0.1:{prefect_port}/api", f"http://127.0.0.1:{mlflow_port}"
    common = NO_TELEMETRY | {"PREFECT_HOME": str(tmp_path / "servers"), "PREFECT_API_URL": api}
    servers = Shop(tmp_path / "servers", **common)
    path = f"{programs}{os.pathsep}{os.environ['PATH']}"
    shop = Shop(tmp_path / "shop", programs, **common, MLFLOW_TRACKING_URI=tracking, SALES=postgres.url, PATH=path)

    with ExitStack() as stack:
        hook, alerts = stack.enter_context(webhook.listening())
        config = {
            "k": 5,
            "sql": {"url": "${SALES}", "query": "SELECT * FROM pool_sales"},
            "sink": {"url": postgres.url, "table": "pool_segments"},
            "schedule": {"score": OFTEN, "webhook": hook},
        }
        (shop.folder / "segment.yaml").write_text(yaml.safe_dump(config))
        prefect_server = ["server", "start", "--host", "127.0.0.1", "--port", prefect_port, "--no-ui"]
        stack.enter_context(servers.running(*prefect_server, program="prefect"))
        stack.enter_context(servers.mlflow_server(mlflow_port, postgres.url.rpartition("/")[0] + "/mlflow"))
        project = shop.run("serve", "--config", "segment.yaml", "--work-pool", "shops").stdout
        (shop.folder / "prefect.yaml").write_text(project)
        eventually(lambda: urlopen(f"{api}/health") and urlopen(f"{tracking}/health"))
        worker = ["worker", "start", "--pool", "shops", "--type", "process", "--limit", 1, "--install-policy", "never"]
        polling = {"PREFECT_WORKER_QUERY_SECONDS": "1"}
        _, log = stack.enter_context(shop.running("-m", "prefect", *worker, program="python", **polling))
        eventually(lambda: urlopen(f"{api}/work_pools/shops"))
        shop.run("-m", "prefect", "--no-prompt", "deploy", "--all", program="python")
        completed = {"flow_runs": {"state": {"type": {"any_": ["COMPLETED"]}}}}
        assert eventually(lambda: httpx.post(f"{api}/flow_runs/filter", json=completed).json(), 300)[0][
            "auto_scheduled"
        ]
        alias = httpx.get(f"{tracking}/api/2.0/mlflow/registered-models/alias?name=segment&alias=champion").json()
        assert alias["model_version"]["version"] == "1"
        assert alerts == []
        with database.connect() as connection:
            assert (
                connection.exec_driver_sql("SELECT count(*) FROM pool_segments").scalar() == shop.summary()["customers"]
            )
        logged = httpx.get(f"{tracking}/api/2.0/mlflow/runs/get?run_id={alias['model_version']['run_id']}").text

    written = contents(tmp_path) | {"run": logged.encode(), "log": log.read_bytes()}
    leaks = [name for name, data in written.items() if postgres.password.encode() in data]
    assert leaks == [Path("shop/segment.yaml")]
    eventually(lambda: not shop.processes(), 30)
