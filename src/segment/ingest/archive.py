"""One table's account and sums as a file of plain data: JSON, Arrow and packed arrays in a zip archive."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pyarrow
from scipy.sparse import csr_array

from segment.ingest.account import COUNTERS, Account
from segment.ingest.spool import Spool, from_bytes, to_bytes
from segment.sums import Sums, Tally
from segment.sums.sample import Sample

COUNTS = ("fingerprint", "rows_read", "noise_rows", "next_row", "span")
LZ4 = pyarrow.Codec("lz4")
SPARSE = ("data", "indices", "indptr")


class Stored(Spool):
    """Chunks that stay in their archive unless they are asked for."""

    def __init__(self, path: Path, folder: str) -> None:
        self._path, self._folder = path, folder

    def chunks(self) -> Iterator[bytes]:
        with ZipFile(self._path) as archive:
            yield from (archive.read(name) for name in archive.namelist() if name.startswith(self._folder))


def save(path: Path, account: Account, sums: Sums, members: Sequence[str] = ()) -> None:
    """`members` name the archives that these sums were added up from."""
    counts = {name: getattr(account, name) for name in COUNTS}
    counts |= {name: list(getattr(account, name).items()) for name in COUNTERS}
    shape = {"columns": sorted(sums.columns), "totals": list(sums.totals), "tallies": list(sums.tallies)}
    arrays = [sums.visit_keys, sums.category_log_price, *sums.totals.values()]
    arrays += [getattr(tally.counts, part) for tally in sums.tallies.values() for part in SPARSE]
    unfinished = path.with_suffix(f".{os.getpid()}.part")
    with ZipFile(unfinished, "w") as archive:
        archive.writestr("account", json.dumps(counts))
        archive.writestr("shape", json.dumps(shape | {"level": sums.sample.level}))
        archive.writestr("members", json.dumps(members))
        for folder in ("rejected", "keys"):
            for number, chunk in enumerate(getattr(account, folder).chunks()):
                archive.writestr(f"{folder}/{number}", chunk)
        for name, texts in {"customer": sums.customers, **{n: t.names for n, t in sums.tallies.items()}}.items():
            archive.writestr(f"names/{name}", to_bytes(texts.to_frame()))
        archive.writestr("sample", to_bytes(sums.sample.lines()) if sums.sample.parts else b"")
        archive.writestr("types", json.dumps([(array.dtype.str, array.nbytes) for array in arrays]))
        for number, array in enumerate(arrays):
            archive.writestr(f"arrays/{number}", LZ4.compress(np.ascontiguousarray(array), asbytes=True))
    unfinished.replace(path)


def load_account(path: Path) -> Account:
    with ZipFile(path) as archive:
        counts = json.loads(archive.read("account"))
    counts |= {name: Counter(dict(counts[name])) for name in COUNTERS} | {
        "span": counts["span"] and tuple(counts["span"])
    }
    rejected = Spool(Stored(path, "rejected/").chunks() if counts["set_aside"] else ())
    return Account(**counts, rejected=rejected, keys=Stored(path, "keys/"))


def load_members(path: Path) -> set[str]:
    with ZipFile(path) as archive:
        return set(json.loads(archive.read("members")))


def load_sums(path: Path) -> Sums:
    with ZipFile(path) as archive:
        shape, lines = json.loads(archive.read("shape")), archive.read("sample")
        names = {
            name: from_bytes(archive.read(f"names/{name}")).to_series() for name in ["customer", *shape["tallies"]]
        }
        arrays = (
            np.frombuffer(LZ4.decompress(archive.read(f"arrays/{number}"), size), kind)
            for number, (kind, size) in enumerate(json.loads(archive.read("types")))
        )
        keys, log_price = next(arrays), next(arrays)
        totals, ids = {name: next(arrays) for name in shape["totals"]}, names.pop("customer")
        tallies = {
            name: Tally(texts, csr_array(tuple(next(arrays) for _ in SPARSE), shape=(len(ids), len(texts))))
            for name, texts in names.items()
        }
    sample = Sample(shape["level"], [from_bytes(lines)] if lines else [])
    return Sums(ids, frozenset(shape["columns"]), totals, tallies, log_price, keys, sample)
