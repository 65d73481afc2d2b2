"""Microseconds for one `send` through the Python API, with a subscriber, on each tier."""

from functools import partial
from typing import Any

from market import trades
from workloads import WORKLOADS, as_dicts, best_seconds, trades_flow

import headrace

ROWS = 50_000


def send_all(workload: str, engine: str, rows: list[dict[str, Any]]) -> float:
    with headrace.start(trades_flow(WORKLOADS[workload]), engine=engine) as application:
        application.subscribe("Out", lambda row: None)
        return best_seconds(partial(list, (application.send("In", row) for row in rows)), repeats=1)


def main() -> None:
    rows = as_dicts(trades(ROWS))
    for workload in WORKLOADS:
        python, native = (min(send_all(workload, tier, rows) for _ in range(7)) for tier in ("python", "native"))
        print(f"{workload:9} native {native / ROWS * 1e6:.1f} us, Python tier {python / ROWS * 1e6:.1f} us")


if __name__ == "__main__":
    main()
