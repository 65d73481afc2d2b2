"""Where a database is. It needs no database library, so that checking a flow stays quick."""

import re
from dataclasses import dataclass
from pathlib import Path

ROW_NUMBER = "headrace_row"  # the extra column of a table that mirrors a relation
_PASSWORD = re.compile(r"(?<=://)([^:/@]*):.*(?=@)|\b(?:password|passwd|pwd)(?:=|%3D)[^&;]*&?", re.IGNORECASE)
_SQLITE = re.compile(r"sqlite(?:\+\w+)?:///([^?]+)")


def without_password(database: str) -> str:
    return _PASSWORD.sub(lambda found: found[1] or "", database) if "://" in database else database


def check_database(database: str) -> None:
    """Raises `ValueError`."""
    if without_password(database) != database:
        raise ValueError("a password is never kept in a flow; name the environment variable that holds it instead")
    if "://" in database and not re.match(r"\w+(\+\w+)?://", database):
        raise ValueError("expected a file's name, or a URL such as postgresql://user@host/database")
    if "://" in database and database.lower().startswith("sqlite") and not _SQLITE.fullmatch(database):
        raise ValueError("write an SQLite database as its file's name, with no options")


@dataclass(frozen=True)
class Address:
    """An SQLite file, or else a URL."""

    file: Path | None = None
    url: str = ""
    password_variable: str = ""

    @classmethod
    def of(cls, database: str, folder: Path, password_variable: str = "") -> Address:
        if "://" in database and not _SQLITE.fullmatch(database):
            return cls(None, database, password_variable)
        return cls((folder / Path(_SQLITE.sub(r"\1", database)).expanduser()).resolve())

    def __str__(self) -> str:
        password = f" (with the password in ${self.password_variable})" if self.password_variable else ""
        return str(self.file or self.url) + password
