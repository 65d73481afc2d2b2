import random
from collections import Counter

import pytest

from headrace.runtime.batches import Emitted
from headrace.values.types import parse_type
from headrace.values.wires import Leaving, Wire
from headrace_studio.running.contents import Contents

CHOICES = {
    "string": ["a", "", None],
    "double": [1.5, float("nan"), None],
    "bool": [True, False],
    "timestamp": [0, None],
    "list(long)": [(1,), (), None],
}


@pytest.mark.parametrize("seed", range(4))
def test_contents_equal_the_changes_applied_one_by_one(seed):
    rng, contents, held = random.Random(seed), Contents(), Counter()
    schema = {f"f{n}": parse_type(name) for n, name in enumerate(CHOICES)}
    wire = Wire(schema, relation=True, leaving=Leaving.UNMATCHED)
    for _ in range(600):
        rows = [tuple(map(rng.choice, CHOICES.values())) for _ in range(rng.randint(1, 5))]
        signs = [rng.choice([1, -1]) for _ in rows]
        contents.add(Emitted("Out", wire, len(rows), list(map(list, zip(*rows, strict=True))), signs))
        for row, sign in zip(map(repr, rows), signs, strict=True):
            held[row] = max(0, held[row] + sign)
        if rng.random() < 0.004:
            contents.newest()
    rows, total = contents.newest()
    assert (Counter(map(repr, rows)), total) == (+held, held.total())
