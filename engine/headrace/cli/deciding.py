"""What only the user can decide about a flow's state, tables and brokers."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from headrace.cli.messages import say
from headrace.flow.plan import Plan
from headrace.hosts.brokers.bindings import broker_places
from headrace.hosts.durable.keeping import Home, Keeping, NeedsAgreement, NeedsFreshStart
from headrace.values.problems import HeadraceError


@contextmanager
def deciding(plan: Plan, keeping: Keeping) -> Iterator[None]:
    """Around the making of a driver."""
    try:
        if not keeping.allow_outside:
            _ask_about_places(plan, keeping)
        yield
    except NeedsAgreement as error:
        raise HeadraceError(f"{error}\nIf you trust it, run again with --allow-outside.") from None
    except NeedsFreshStart as error:
        offer = "To discard the state and empty the flow's global tables, run again with --fresh."
        raise HeadraceError(f"{error}\nNothing has been discarded. {offer}") from None


def _ask_about_places(plan: Plan, keeping: Keeping) -> None:
    home = Home(plan)
    try:
        home.require_agreement([*home.places_outside(keeping), *broker_places(plan)])
    except NeedsAgreement as error:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        say(f"{error}\nAllow that, now and in future? [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise HeadraceError("not started") from None
        home.remember_agreement(error.places)
