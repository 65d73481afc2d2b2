"""What the studio keeps between runs."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

MAX_RECENT = 10


def _folder(usual: Path) -> Path:
    return Path(os.environ.get("HEADRACE_STUDIO_HOME") or usual)


def preferences() -> QSettings:
    path = _folder(platformdirs.user_config_path("headrace", appauthor=False)) / "studio.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)


def recovery_folder() -> Path:
    return _folder(platformdirs.user_data_path("headrace", appauthor=False)) / "recovery"


def sample_copies_folder() -> Path:
    return _folder(platformdirs.user_documents_path()) / "Headrace Samples"


def recent(kind: str) -> list[str]:
    """The latest first."""
    return str(preferences().value(f"recent/{kind}", "")).splitlines()


def remember(kind: str, item: str) -> None:
    preferences().setValue(f"recent/{kind}", "\n".join(list(dict.fromkeys([item, *recent(kind)]))[:MAX_RECENT]))


def recent_files() -> list[Path]:
    return [path for path in map(Path, recent("files")) if path.is_file()]
