import sqlite3
from contextlib import closing

import pytest

from segment.runtime.databases import MIGRATIONS, ensure_database, migrate


def schema(path):
    with closing(sqlite3.connect(path)) as database:
        columns = "SELECT m.name, c.* FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c"
        unspaced = {tuple("".join(str(cell).split()) for cell in row) for row in database.execute(columns)}
        return unspaced, database.execute("SELECT * FROM alembic_version").fetchall()


@pytest.mark.parametrize("library", MIGRATIONS)
def test_a_store_from_the_snapshot_equals_a_migrated_one(tmp_path, library):
    ensure_database(library, tmp_path / "quick.db")
    migrate(library, tmp_path / "migrated.db")
    assert schema(tmp_path / "quick.db") == schema(tmp_path / "migrated.db")
