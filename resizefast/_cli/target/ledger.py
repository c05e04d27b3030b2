"""The ledger: an SQLite file that lists what the command has put into a target. Its version is the record's.

It is a file and not a folder, because loaders take each folder for a class.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from resizefast._cli.job import LEDGER


class Entry(NamedTuple):
    """One result."""

    source: str  # its name in the source folder
    copied: bool
    valid_from_ns: int  # the record's, when it was made
    source_stamp: int
    source_digest: bytes
    source_mode: int
    stamp: int  # of the file that was last found to need no work. A user may have edited that one
    digest: bytes  # of what the command wrote
    replaced: bytes | None  # the digest of the result before, which stays if the run dies before its rename


# With an exclusive lock the log needs no shared memory, so it works on a network. A commit survives kill -9 without
# waiting for the disk, and a power cut loses the last commits but leaves the file sound.
_SET_UP = f"""
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -500;
CREATE TABLE IF NOT EXISTS results (name PRIMARY KEY, {", ".join(Entry._fields)}) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS folders (name PRIMARY KEY, source_mode) WITHOUT ROWID;
BEGIN;
"""
_PUT = f"REPLACE INTO results VALUES (?{', ?' * len(Entry._fields)})"


class Ledger:
    """Names are stored as bytes, since a file's name need not be text. A source of its result's name is left empty."""

    def __init__(self, target: str, staging: str) -> None:
        self.path = os.path.join(target, LEDGER)
        if os.path.exists(self.path) and (os.path.islink(self.path) or os.stat(self.path).st_nlink > 1):
            # A copy of the target that is made of links must not change the ledger of its original.
            os.replace(shutil.copy(self.path, os.path.join(staging, LEDGER)), self.path)
        open(self.path, "ab").close()  # SQLite would shut out the group, whatever the umask
        # The target's lock keeps others out. SQLite's own would fail on a file system without locks.
        system = "win32" if os.name == "nt" else "unix"
        self._database = sqlite3.connect(f"{Path(self.path).absolute().as_uri()}?vfs={system}-none", uri=True)
        try:
            self._database.executescript(_SET_UP)
        except sqlite3.Error:
            self._database.close()
            raise

    def get(self, name: str) -> Entry | None:
        row = self._database.execute("SELECT * FROM results WHERE name = ?", (os.fsencode(name),)).fetchone()
        return _entry(name, row) if row else None

    def stamps(self, name: str, valid_from_ns: int) -> tuple[int, int] | None:
        """The source's and the result's. They are all that a rerun needs of most files."""
        query = "SELECT source_stamp, stamp FROM results WHERE name = ? AND valid_from_ns = ?"
        return self._database.execute(query, (os.fsencode(name), valid_from_ns)).fetchone()

    def put(self, name: str, entry: Entry) -> None:
        source = b"" if entry.source == name else os.fsencode(entry.source)
        self._database.execute(_PUT, (os.fsencode(name), source, *entry[1:]))

    def forget(self, name: str) -> None:
        self._database.execute("DELETE FROM results WHERE name = ?", (os.fsencode(name),))

    def count(self) -> int:
        return self._database.execute("SELECT count(*) FROM results").fetchone()[0]

    def entries(self) -> Iterator[tuple[str, Entry]]:
        return ((name, _entry(name, row)) for name, row in self._rows("results"))

    def put_folder(self, name: str, source_mode: int) -> None:
        self._database.execute("REPLACE INTO folders VALUES (?, ?)", (os.fsencode(name), source_mode))

    def folders(self) -> Iterator[tuple[str, int]]:
        """Those that the command has made, with the mode that the source's folder had."""
        return ((name, row[1]) for name, row in self._rows("folders"))

    def commit(self) -> None:
        self._database.commit()
        self._database.execute("BEGIN")  # a look-up outside a transaction would start and end its own

    def close(self) -> None:
        self._database.close()

    def _rows(self, table: str) -> Iterator[tuple[str, tuple[Any, ...]]]:
        """A few at a time, so that the table may change meanwhile. In SQLite any bytes are more than 0."""
        query, last = f"SELECT * FROM {table} WHERE name > ? ORDER BY name LIMIT 256", 0
        while rows := self._database.execute(query, (last,)).fetchall():
            yield from ((os.fsdecode(row[0]), row) for row in rows)
            last = rows[-1][0]


def _entry(name: str, row: tuple[Any, ...]) -> Entry:
    return Entry(os.fsdecode(row[1]) if row[1] else name, *row[2:])
