"""From the options of `headrace run` to feeds."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from headrace.flow.feeds import Broker, Feed
from headrace.flow.plan import Plan
from headrace.hosts.feeds import folder_of
from headrace.operators.settings import ListOf, settings_of
from headrace.values.problems import HeadraceError, refuse, unknown, within


def pairs(option: str, texts: Sequence[str], what: str, names: Collection[str]) -> list[tuple[str, str]]:
    """Of `NAME=VALUE`. Where there is only one name, it may be left out."""
    found = []
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals and len(names) == 1 and text not in names:
            name, value = next(iter(names)), text
        if not value:
            raise HeadraceError(f"{option} {text}: write the {what}'s name and a value, as in {option} NAME=VALUE")
        if name not in names:
            raise HeadraceError(f"{option} {text}: {unknown(what, name, names)}")
        found.append((name, value))
    return found


def chosen_feeds(plan: Plan, inputs: Sequence[str], saved_too: bool) -> list[tuple[str, Feed]]:
    """With paths from the current folder. A file that the flow has a feed for keeps that feed's settings."""
    folder = folder_of(plan.flow)
    saved = {
        name: replace(feed, file=feed.file and str(folder / feed.file))
        for name, feed in plan.flow.feeds.items()
        if name in plan.inputs and not feed.broker
    }
    feeds = []
    for name, file in pairs("--input", inputs, "input", plan.inputs):
        path, known = Path(file).expanduser(), saved.get(name, Feed())
        same = known.source == "file" and Path(known.file).resolve() == path.resolve()
        feeds.append((name, replace(known if same else Feed(), file=str(path), loop=False)))
    return feeds or (list(saved.items()) if saved_too else [])


def is_for_broker(text: str) -> bool:
    """Of `NODE.SETTING=VALUE`."""
    return text.partition("=")[0].partition(".")[2] in settings_of(Broker)


def with_brokers(plan: Plan, settings: Sequence[str], unbound: Collection[str] = ()) -> Plan:
    """With its brokers as `--set` leaves them. An input that is given one loses its file."""
    flow = plan.flow
    for text in settings:
        key = text.partition("=")[0]
        if key in settings_of(Broker) and key not in flow.parameters:
            raise HeadraceError(f"--set {key}: name the input or output, as in --set NAME.{key}=VALUE")
    with_settings("", Feed(), list(filter(is_for_broker, settings)), plan)  # to refuse a misspelt name
    for name in (*plan.inputs, *plan.outputs):
        saved = flow.feeds.get(name, Feed())
        if (feed := with_settings(name, saved if saved.broker else Feed(), settings, plan)).broker or saved.broker:
            flow = flow.with_feed(name, feed if feed.broker and name not in unbound else None)
    return replace(plan, flow=flow)


def with_settings(name: str, feed: Feed, settings: Sequence[str], plan: Plan) -> Feed:
    """Each is `[STREAM.]SETTING=VALUE`, where a column's setting is `columns.FIELD`."""
    known = {key: each.shape for key, each in settings_of(Feed).items() if key != "fields"}
    for text in settings:
        key, equals, value = text.partition("=")
        if key in plan.flow.parameters:
            continue
        stream, _, rest = key.partition(".")
        stream, key = (stream, rest) if rest and (stream in plan.inputs or stream in plan.outputs) else (name, key)
        key, _, field = key.partition(".")
        with within(file=f"--set {text}"):
            if key not in known:
                raise refuse(unknown("parameter or setting", key, [*plan.flow.parameters, *known]))
            if not equals or bool(field) != (key == "columns"):
                raise refuse("write SETTING=VALUE, or columns.FIELD=COLUMN")
            if field:
                read = {**feed.columns, field: value}
            else:
                read = known[key].read(value.split(",") if isinstance(known[key], ListOf) else value)
        if stream == name:
            feed = replace(feed, **{key: read})  # type: ignore[arg-type]
    return feed
