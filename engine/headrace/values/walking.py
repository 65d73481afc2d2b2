"""The walk of a graph, whatever its nodes are."""

from collections.abc import Callable, Iterable


def reachable[T](starts: Iterable[T], onward: Callable[[T], Iterable[T]]) -> set[T]:
    """The starts, and all that any number of steps lead to."""
    found = set(waiting := list(starts))
    while waiting:
        waiting += (new := set(onward(waiting.pop())) - found)
        found |= new
    return found
