"""The trades that the benchmarks share."""

import numpy as np
import pyarrow as pa

SYMBOLS = [f"S{number:04d}" for number in range(1000)]


def trades(rows: int, seed: int = 1) -> pa.Table:
    """A thousand a second, over a thousand symbols."""
    random = np.random.default_rng(seed)
    columns = {
        "seqnum": np.arange(1, rows + 1),
        "symbol": pa.array(SYMBOLS).take(random.integers(0, len(SYMBOLS), rows)),
        "price": random.integers(100, 10_000, rows) / 100,
        "time": pa.array(np.arange(rows) * 1_000_000, pa.timestamp("ns", "UTC")),
    }
    return pa.table(columns)
