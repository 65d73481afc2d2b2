"""What an edit did to the results: the rows that appeared, vanished or changed."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from headrace.values.wires import Wire


class Result(Protocol):
    @property
    def order(self) -> int: ...
    @property
    def stream(self) -> str: ...
    @property
    def sign(self) -> int: ...
    @property
    def values(self) -> tuple[Any, ...]: ...
    @property
    def entry(self) -> int: ...


class Difference(NamedTuple):
    kind: Literal["appeared", "vanished", "changed"]
    old: Any  # a `Result`, or None
    new: Any


def differences(
    old: Sequence[Result], new: Sequence[Result], old_wires: Mapping[str, Wire], new_wires: Mapping[str, Wire]
) -> list[Difference]:
    """Equal rows are the same row. Of the rest, one has changed if it has the same entry and text fields."""
    texts = [
        {
            name: [n for n, type_ in enumerate(wire.schema.values()) if isinstance(type_.zero, str)]
            for name, wire in wires.items()
        }
        for wires in (old_wires, new_wires)
    ]

    def labels(row: Result, side: int) -> Hashable:
        return row.stream, row.sign, row.entry, *(row.values[place] for place in texts[side][row.stream])

    _, old, new = _paired(old, new, lambda row, _: (row.stream, row.sign, row.entry, row.values))
    _, old, new = _paired(old, new, lambda row, _: (row.stream, row.sign, repr(row.values)))  # as text, NaN is itself
    changed, old, new = _paired(old, new, labels)
    if old_wires != new_wires:  # the text fields themselves may be new
        more, old, new = _paired(old, new, lambda row, _: (row.stream, row.sign, row.entry))
        changed += more
    found = [Difference("changed", *pair) for pair in changed]
    found += [*(Difference("vanished", row, None) for row in old), *(Difference("appeared", None, row) for row in new)]
    return sorted(found, key=lambda each: ((row := each.new or each.old).entry, row.order))


def _paired(
    old: Iterable[Result], new: Iterable[Result], key: Callable[[Result, int], Hashable]
) -> tuple[list[tuple[Result, Result]], list[Result], list[Result]]:
    """The pairs with one key, and the rest of each side."""
    waiting: defaultdict[Hashable, deque[Result]] = defaultdict(deque)
    for row in old:
        waiting[key(row, 0)].append(row)
    pairs, unpaired = [], []
    for row in new:
        if twins := waiting.get(key(row, 1)):
            pairs.append((twins.popleft(), row))
        else:
            unpaired.append(row)
    return pairs, [row for rows in waiting.values() for row in rows], unpaired
