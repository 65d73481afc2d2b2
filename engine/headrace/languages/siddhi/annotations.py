"""Which annotations are honoured, which only earn a notice, and which are refused."""

from collections.abc import Iterator, Sequence

from headrace.languages.siddhi.definitions import is_log
from headrace.languages.siddhi.tree import Annotation
from headrace.values.problems import Problem

_HONOURED = {
    "application": ("app:name", "app:description", "plan:name", "plan:description"),
    "stream": ("import", "export"),
    "table": ("primarykey", "index", "store"),
    "query": ("info",),
    "partition": ("info",),
}
_ONE_THREAD = "has no effect: every event is dealt with in order"
_MEASURED = "has no effect: every operator's rows are always counted"
_NOTICES = {
    "async": _ONE_THREAD,
    "app:async": _ONE_THREAD,
    "plan:async": _ONE_THREAD,
    "app:statistics": _MEASURED,
    "plan:statistics": _MEASURED,
    "plan:trace": "has no effect: add `@sink(type='log')` to a stream to see its events",
    "app:playback": "has no effect: name a time field or a time column, and that drives the clock",
    "plan:playback": "has no effect: name a time field or a time column, and that drives the clock",
}


def annotation_problems(annotations: Sequence[Annotation], owner: str, name: str = "") -> Iterator[Problem]:
    for each in annotations:
        if each.name in _HONOURED.get(owner, ()) or (owner == "stream" and is_log(each)):
            continue
        if owner == "stream" and each.name in ("source", "sink"):
            role = "input" if each.name == "source" else "output"
            notice = f"the {each.value('type') or 'untyped'} {each.name} is not connected: `{name}` is a plain {role}"
            yield Problem(notice, span=each.at, warning=True)
        elif each.name in _NOTICES:
            yield Problem(f"`@{each.written}` {_NOTICES[each.name]}", span=each.at, warning=True)
        else:
            yield Problem(f"`@{each.written}` is not supported on this {owner}", span=each.at)


def description(annotations: Sequence[Annotation]) -> str:
    """The application's name and description."""
    texts = {each.name.partition(":")[2]: each.elements[0][1] for each in annotations if each.elements}
    return ": ".join(texts[part] for part in ("name", "description") if part in texts)
