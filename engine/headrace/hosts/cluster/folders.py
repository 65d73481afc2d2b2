"""The files of an input that is a folder."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from headrace.hosts.cluster.streaming import Arrival
from headrace.values.problems import HeadraceError, cause_of

_MOST_AT_ONCE = 200  # for each input, as the files of a round are all open together


def files_in(path: Path) -> list[Path]:
    """By name, without those whose name marks them as unfinished or as no data. A file stands for itself."""
    try:
        if not path.is_dir():
            path.stat()
            return [path]
        return sorted(each for each in path.iterdir() if each.is_file() and not each.name.startswith((".", "_")))
    except OSError as error:
        raise HeadraceError(f"{path}: cannot be read: {cause_of(error)}") from None


class Watch:
    def __init__(self, inputs: Sequence[tuple[str, Path]], on_notice: Callable[[str], None]) -> None:
        self._inputs, self._on_notice = [(name, path.resolve()) for name, path in inputs], on_notice
        self.grows = any(path.is_dir() for _, path in inputs)
        self._last_seen: dict[Arrival, int] = {}
        self._noted: set[Arrival] = set()

    def arrivals(self, read: Mapping[Arrival, int], settled: bool) -> list[Arrival]:
        """The files that have yet to be read. If `settled`, only up to one whose size differs from the last look."""
        found: list[Arrival] = []
        before, self._last_seen = self._last_seen, {}
        for name, path in self._inputs:
            sizes = {(name, str(file)): size for file in files_in(path) if (size := _size(file))}
            self._last_seen |= sizes
            for each in sizes.keys() & read.keys() - self._noted:
                if sizes[each] != read[each]:
                    self._noted.add(each)
                    self._on_notice(f"{each[1]} has changed since it was read, and is not read again")
            for each in [each for each in sizes if each not in read][:_MOST_AT_ONCE]:
                if settled and before.get(each) != sizes[each]:
                    break
                found.append(each)
        return found


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:  # it was moved away meanwhile
        return 0
