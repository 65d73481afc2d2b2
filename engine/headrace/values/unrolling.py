"""Functions with a term for each field of a row, which are several times quicker than a loop over the fields."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

Term = tuple[str, Mapping[str, Any]]  # source with names in braces, and what each stands for


def unrolled(outline: str, *runs: Iterable[Term], **shared: Any) -> Callable[..., Any]:
    """`outline` defines `function`, and has a `{}` for each run of terms. Values never enter the source."""
    names = dict(shared)

    def spelled(source: str, values: Mapping[str, Any]) -> str:
        given = {name: f"{name}{len(names)}" for name in values}
        names.update({given[name]: value for name, value in values.items()})
        return source.format_map(given)

    exec(outline.format(*("".join(spelled(*term) for term in run) for run in runs)), names)
    function: Callable[..., Any] = names["function"]
    return function
