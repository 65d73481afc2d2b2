import math
from datetime import datetime, timedelta, timezone
from fractions import Fraction

import numpy as np
import pytest

from headrace.values.cells import read_text, read_value, to_text
from headrace.values.types import parse_type


@pytest.mark.parametrize(
    ("type_", "given", "raw"),
    [
        ("int", " 42 ", 42),
        ("int", 3.0, 3),
        ("int", Fraction(4, 2), 2),
        ("timestamp", "19700101T000001,5", 1_500_000),
        ("long", "9007199254740993", 2**53 + 1),
        ("long", np.int32(5), 5),
        ("double", "-Infinity", -math.inf),
        ("float", "0.1", 0.10000000149011612),
        ("bool", "TRUE", True),
        ("int", "", None),
        ("string", "007", "007"),
        ("timestamp", 1.000002, 1_000_002),
        ("timestamp", "1970-01-01T00:00:00.0000016Z", 2),
        ("timestamp", "2005-01-07 11:09:37.000-0500", 1105114177_000000),
        ("timestamp", datetime(1970, 1, 1, 1, tzinfo=timezone(timedelta(hours=1))), 0),
        ("interval", "1 h 30min", 5400_000000),
        ("list(int)", "[1, null]", (1, None)),
    ],
)
def test_values_are_read_and_written_back(type_, given, raw):
    type_ = parse_type(type_)
    assert repr(read_value(given, type_)) == repr(raw)
    assert read_text(to_text(raw, type_), type_) == raw


@pytest.mark.parametrize(
    ("type_", "given", "cause"),
    [
        ("int", "1.5", "`1.5` is not an int"),
        ("int", 2**31, "does not fit an int"),
        ("int", True, "is not an int"),
        ("long", "1_000", "is not a long"),
        ("double", "1e999", "does not fit a double"),
        ("float", 1e39, "does not fit a float"),
        ("string(3)", "four", "4 characters, too many for string"),
        ("timestamp", 1700000000000, "milliseconds"),
        ("timestamp", "yesterday", "is not a timestamp"),
        ("timestamp", "2026-03-04 09.30", "is not a timestamp"),
        ("timestamp", "2026-03-04 09:30.5", "is not a timestamp"),
        ("timestamp", "2026-03-04.5", "is not a timestamp"),
        ("timestamp", "2026-03-04T09:30:00+05.30", "is not a timestamp"),
        ("bool", "2", "is not a bool"),
        ("int", Fraction(1, 2), "is not an int"),
        ("list(double)", "[1e99999999999999999999]", "is not a list"),
        pytest.param("double", "1" * 1_000_000 + "x", "is not a double", id="many digits"),
    ],
)
def test_nothing_is_lost_in_silence(type_, given, cause):
    with pytest.raises(ValueError, match=cause):
        read_value(given, parse_type(type_))
