"""From a flow's feeds to the brokers that they name."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

from headrace.connectors.brokers.endpoints import Endpoint
from headrace.flow.feeds import TLS_FILES, Feed
from headrace.flow.plan import Plan
from headrace.values.problems import HeadraceError, unknown
from headrace.values.wires import Wire


def broker_feeds(plan: Plan) -> dict[str, Feed]:
    ends = plan.inputs.keys() | plan.outputs.keys()
    return {name: feed for name, feed in plan.flow.feeds.items() if feed.broker and name in ends}


def endpoint_of(feed: Feed, folder: Path, output: Wire | None) -> Endpoint:
    """Raises `ValueError`."""
    settings = {each.name: getattr(feed, each.name) for each in fields(Endpoint) if each.name != "writes"}
    for name in TLS_FILES:
        settings[name] = (folder / settings[name]).resolve() if settings[name] else None
    endpoint = Endpoint(writes=output is not None, **settings)
    if feed.file or feed.source != "file":
        raise ValueError("rows come from a broker, a file or a generator, but from only one of them")
    if feed.key and not (output and endpoint.kind == "kafka"):
        raise ValueError("only an output to Kafka has a key")
    if feed.key and output and feed.key not in output.schema:
        raise ValueError(f"for the key: {unknown('field', feed.key, output.schema)}")
    return endpoint


def endpoints(plan: Plan) -> dict[str, Endpoint]:
    found = {}
    for name, feed in broker_feeds(plan).items():
        with blaming(name):
            found[name] = endpoint_of(feed, Path(plan.flow.file).parent, plan.outputs.get(name))
    return found


def broker_places(plan: Plan) -> list[str]:
    """For the user to agree to."""
    return list(dict.fromkeys(map(str, endpoints(plan).values())))


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, HeadraceError) as error:
        raise HeadraceError(f"the broker of {name}: {str(error).removeprefix(': ')}") from None
