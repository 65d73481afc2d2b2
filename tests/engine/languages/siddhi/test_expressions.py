import math
import re

import pytest

from tests.engine.harness import both_tiers, same
from tests.engine.languages.siddhi.running import S, out, played, rows

INT, LONG = 2**31 - 1, 2**63 - 1
ROW = {
    "i int": 7,
    "l long": 1_700_000_000_123,
    "f float": 0.5,
    "d double": -2.5,
    "s string": "Ab,cd",
    "ni int": None,
    "ns string": None,
    "nb bool": None,
    "o object": "12",
}
VALUES = {
    f"{INT} + 1": -INT - 1,
    f"-{INT + 1} - 1": INT,
    f"-{INT + 1} / -1": -INT - 1,
    "65536 * 65536 + i": 7,
    f"{LONG}L + 1": -LONG - 1,
    f"-{LONG + 1}L - i": LONG - 6,
    f"0 - -{LONG + 1}L": -LONG - 1,
    f"-{LONG + 1}L / -1": -LONG - 1,
    f"-{LONG + 1}L % -1": 0,
    "l * l * -3": (-3 * 1_700_000_000_123**2 + 2**63) % 2**64 - 2**63,
    "-7 / 2": -3,
    "-7 % 2": -1,
    "d / 0": None,
    "i % (i - 7)": None,
    "16777217 + 0f": 16777216.0,
    "16777217 == 16777216f": True,
    "d - (d - 1)": 1.0,
    "ni == ni": False,
    "ni != ni": True,
    "not nb": True,
    "not not nb": False,
    "nb or false": False,
    "nb and true": False,
    "(ni > 1) == false": True,
    "ifThenElse(nb, 1, 2)": 2,
    "ifThenElse(ni is null, 1.5, d) * 2": 3.0,
    "convert(1e300, 'int')": INT,
    "convert(-1e300, 'long')": -LONG - 1,
    "convert(d, 'int')": -2,
    "convert(4294967297L, 'int')": 1,
    "convert('-3.5', 'int')": None,
    "convert('3000000000', 'int')": None,
    "convert('+42', 'long')": 42,
    "convert(' 1e3 ', 'double')": 1000.0,
    "convert('inf', 'double')": None,
    "convert('TRUE', 'bool')": True,
    "convert('1', 'bool')": False,
    "convert(1.0, 'bool')": True,
    "convert(i, 'bool')": False,
    "convert(ns, 'bool')": False,
    "convert(nb, 'bool')": False,
    "convert(true, 'double')": 1.0,
    "convert(true, 'string')": "true",
    "convert(ni, 'string')": None,
    "convert(4.0, 'string')": "4.0",
    "convert(100.0, 'string')": "100.0",
    "convert(12345678.5, 'string')": "1.23456785E7",
    "convert(0.0001, 'string')": "1.0E-4",
    "convert(0.1f, 'string')": "0.1",
    "cast(i, 'double')": 7,
    "cast(i, 'double') / 2": 3.5,
    "cast(o, 'int')": 12,
    "maximum(d, -7.0)": -2.5,
    "maximum(ni, -1)": -1,
    "minimum(ni, ni)": None,
    "instanceOfInteger(i)": True,
    "instanceOfInteger(ni)": False,
    "instanceOfLong(i)": False,
    "instanceOfBoolean(i > 1)": True,
    "eventTimestamp()": 1500,
    "currentTimeMillis()": 1500,
    "sizeOfSet(createSet(s))": 1,
    "1 year 2 months 1 millisec": 425 * 86_400_000 + 1,
    '"""a "b" \\n"""': 'a "b" \\n',
    "math:abs(-3)": 3.0,
    "math:ceil(d)": -2.0,
    "math:round(d)": -2,
    "math:round(f)": 1,
    "math:power(2, i)": 128.0,
    "math:log(8, 2)": 3.0,
    "math:max(i, f)": 7.0,
    "math:signum(d)": -1,
    "math:sqrt(d)": math.nan,
    "math:tanh(f)": math.tanh(0.5),
    "math:toDegrees(math:pi())": 180.0,
    "math:copySign(i, d)": -7.0,
    "math:isInfinite(math:exp(1000))": True,
    "math:hex(-1)": "ffffffff",
    "math:bin(i)": "111",
    "math:parseInt('12')": 12,
    "str:concat(s, '-', i, ns, d)": "Ab,cd-7-2.5",
    "str:length(s)": 5,
    "str:upper(s)": "AB,CD",
    "str:charAt(s, 1)": "b",
    "str:substr(s, 1, 3)": "b,c",
    "str:substr(s, '(\\w),(\\w)', 2)": "c",
    "str:split(s, ',', 1)": "cd",
    "str:replaceAll(s, '[a-z]', '_')": "A_,__",
    "str:replaceFirst(s, '[a-z]', '_')": "A_,cd",
    "str:regexp(s, 'A.*')": True,
    "str:equalsIgnoreCase(s, 'ab,CD')": True,
    "str:strcmp('a', 'c')": -2,
    "str:reverse(str:repeat('ab', 2))": "baba",
    "time:dateFormat(l, 'yyyy-MM-dd HH:mm:ss.SSS')": "2023-11-14 22:13:20.123",
    "time:dateFormat('14/11/2023', 'yyyy', 'dd/MM/yyyy')": "2023",
    "time:timestampInMilliseconds('2023-11-14 22:13:20.123')": 1_700_000_000_123,
    "time:dateAdd('2024-01-31', 1, 'MONTH', 'yyyy-MM-dd')": "2024-02-29",
    "time:dateSub(l, 1, 'second')": "1699999999123",
    "time:dateDiff('2024-03-01', '2024-02-01', 'yyyy-MM-dd', 'yyyy-MM-dd')": 29,
    "time:extract(l, 'quarter')": 4,
    "time:extract('HOUR', '2023-11-14 22:13:20.123')": 22,
    "time:dayOfWeek('2023-11-14', 'yyyy-MM-dd')": "Tuesday",
    "time:currentDate()": "1970-01-01",
}


@both_tiers
def test_values(engine):
    items = ", ".join(f"{text} as x{number}" for number, text in enumerate(VALUES))
    text = f"define stream S ({', '.join(ROW)}); from S select {items} insert into Out"
    (row,) = out(text, 1.5, tuple(ROW.values()), engine=engine)
    assert {text: got for (text, want), got in zip(VALUES.items(), row, strict=True) if not same(want, got)} == {}


def test_each_uuid_is_new():
    values = [
        each
        for row in out(S + "from S select UUID() as a, UUID() as b insert into Out", *[("a", 1)] * 3)
        for each in row
    ]
    assert len(set(values)) == 6
    assert all(re.fullmatch(r"\w{8}-\w{4}-4\w{3}-\w{4}-\w{12}", each) for each in values)


def test_a_sum_of_longs_wraps():
    assert out("define stream S (v long); from S select sum(v) as s insert into Out", (LONG,), (2,))[1] == (-LONG,)


def test_count_star_takes_a_stream_of_one_attribute():
    assert out("define stream S (v int); from S select count(*) as n insert into Out", (None,)) == [(1,)]


def test_a_null_for_and_loses_the_row():
    text = "define stream S (ok bool); from S#window.length(2) select and(ok) as a, count() as n insert into Out"
    run = played(text, (True,), (None,), (False,), (False,))
    assert rows(run) == [(True, 1), (False, 1), (False, 2)]
    assert len(run.causes) == 1


@pytest.mark.parametrize("engine", ["python", pytest.param("native", marks=pytest.mark.slow)])
def test_sets_travel_between_queries(engine):
    text = """from S select createSet(k) as one insert into Ones;
              from Ones#window.length(3) select unionSet(one) as seen insert into Seen;
              from Seen select seen, sizeOfSet(seen) as n insert into Out"""
    results = out(S + text, *((k, 0) for k in "babbb"), engine=engine)
    assert results == [('["b"]', 1), *[('["a", "b"]', 2)] * 3, ('["b"]', 1)]


def test_an_aggregator_takes_back_the_time_that_it_was_given():
    text = (
        "from S#window.time(5 sec) select min(eventTimestamp()) as a, eventTimestamp() as b insert all events into Out"
    )
    assert out(S + text, 1, ("a", 1), 2, ("a", 1), 9) == [(1000, 1000), (1000, 2000), (2000, 6000), (None, 7000)]
