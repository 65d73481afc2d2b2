"""The apps that `wide.py` times: one for each operator, some in each language, and some on awkward data.

Each reads trades from `In`, whose `time` drives the clock, and writes to `Out`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from market import SYMBOLS
from workloads import WORKLOADS

TRADES = "seqnum: long, symbol: string, price: double, time: timestamp"
MINUTE = "T: {type: field, field: time, advance: 60, size: 60}"
RECENT = "Recent: {type: window, from: In, by: rows, size: 1000}"
TWO_RELATIONS = f"""{RECENT}
  Older: {{type: window, from: In, by: rows, size: 2000}}"""
EARLIER = "Earlier: {type: map, from: In, fields: {seqnum: seqnum - 1000}}"


@dataclass(frozen=True)
class Case:
    text: str
    suffix: str = ".flow.yaml"
    twist: Callable[[pa.Table], pa.Table] = lambda table: table
    share: float = 1  # of the rows, for an app that is too slow to be given them all

    def saved_in(self, folder: Path) -> Path:
        (folder / "symbols.csv").write_text("name,lot\n" + "".join(f"{symbol},100\n" for symbol in SYMBOLS))
        (folder / "Inner.flow.yaml").write_text(flow(WORKLOADS["filter"]).text)
        (app := folder / f"App{self.suffix}").write_text(self.text)
        return app


def flow(nodes: str, schema: str = TRADES, out: str = "Result", **more: object) -> Case:
    source = f"In: {{type: input, schema: {{{schema}}}, time_field: time}}"
    return Case(f"format: 1\nnodes:\n  {source}\n  {nodes.strip()}\n  Out: {{type: output, from: {out}}}\n", **more)


def single(settings: str, before: str = "", **more: object) -> Case:
    """One operator, which reads `In` unless it says otherwise."""
    source = "" if "from:" in settings else "from: In, "
    return flow(f"{before}\n  Result: {{{source}type: {settings}}}", **more)


def aggregate(dimensions: str, fields: str = "mean: avg(price)") -> Case:
    return single(f"aggregate, dimensions: {{{dimensions}}}, group_by: {{symbol: symbol}}, fields: {{{fields}}}")


def mapping(expression: str, **more: object) -> Case:
    return single(f'map, keep: none, fields: {{r: "{expression}"}}', **more)


OPERATORS = {
    "input, output": flow("", out="In"),
    "metronome": single("union, from: [In, Beat]", "Beat: {type: metronome, every: 10 ms}"),
    "table_input": single(
        "join, from: [In, Lots], predicate: input1.symbol == input2.name",
        "Lots: {type: table_input, file: symbols.csv, schema: {name: string, lot: long}}",
    ),
    "bsort": single("bsort, field: price, size: 1000"),
    "delay": single("delay, by: 10 s"),
    "distinct": single("distinct, from: Prices", "Prices: {type: map, from: In, keep: [price]}"),
    "filter": single("filter, predicates: [price > 50]"),
    "heartbeat": single("heartbeat, field: time, every: 10 ms"),
    "iterate": single("iterate, over: 'list(price, price * 2)'", share=0.03),
    "map": mapping("price * 2 + seqnum"),
    "top": single(
        "top, from: Batch, order_by: {price: desc}, limit: 3", "Batch: {type: batch_window, from: In, size: 1}"
    ),
    "output_rate": single("output_rate, rows: last, every: 10 s, group_by: [symbol]"),
    "partition": single("partition, keys: [symbol]"),
    "sequence": single("sequence, partition_by: [symbol]"),
    "to_stream": single("to_stream, from: Recent, rows: deleted, net: true", RECENT),
    "aggregate": aggregate(MINUTE),
    "batch_window": single("batch_window, by: rows, size: 1000"),
    "relation_aggregate": single(
        "relation_aggregate, from: Recent, group_by: {symbol: symbol}, fields: {mean: avg(price)}", RECENT
    ),
    "session_window": single("session_window, gap: 2 s, partition_by: [symbol]"),
    "sort_window": single("sort_window, size: 1000, order_by: {price: desc}"),
    "window": single("window, size: 60"),
    "except": single("except, from: [Older, Recent]", TWO_RELATIONS),
    "gather": single("gather, from: [In, Earlier], key: seqnum", EARLIER),
    "intersect": single("intersect, from: [Older, Recent]", TWO_RELATIONS),
    "join": single(
        "join, from: [In, Earlier], by: tuples, first_size: 2000, predicate: input1.seqnum == input2.seqnum", EARLIER
    ),
    "merge": single("merge, from: [In, Earlier], field: seqnum", EARLIER),
    "module": single("module, file: Inner.flow.yaml"),
    "pattern": single(
        "pattern, template: every input1 as a -> input1 as b, conditions: {a: price > 90, b: price < 10}, "
        "partition_by: [symbol], within: 60 s"
    ),
    "split, union": single("union, from: ['Copies:1', 'Copies:2']", "Copies: {type: split, from: In}"),
    "table, query": single(
        "query, table: Last, operation: insert, if_exists: overwrite",
        "Last: {type: table, schema: {symbol: string, price: double}, primary_key: [symbol]}",
    ),
    "variable": single(
        "filter, from: Highest, predicates: [price > Highest / 2]",
        "Highest: {type: variable, from: In, initial: '0.0', update: 'max(Highest, price)'}",
    ),
    "table_append": single(
        "filter, predicates: [price > 50]", "Kept: {type: table_append, from: In, table: t}", share=0.1
    ),
    "log": single("filter, predicates: [price > 50]", "Said: {type: log, from: In}", share=0.1),
    "table_output": single(
        "relation_aggregate, group_by: {symbol: symbol}, fields: {mean: avg(price)}",
        "Kept: {type: table_output, from: Result}",
    ),
}


def cql(query: str) -> Case:
    stream = "REGISTER STREAM In (seqnum INTEGER, symbol VARCHAR, price FLOAT, time TIMESTAMP) TIME BY time"
    return Case(f"{stream}; REGISTER QUERY Out AS {query};", ".cql")


def siddhi(query: str) -> Case:
    stream = "define stream In (seqnum long, symbol string, price double);"
    return Case(f"{stream} {query}", ".siddhi")


def sbapp(type_: str, targets: str, **parameters: object) -> Case:
    fields = "".join('<field name="{}" type="{}"/>'.format(*field.split(": ")) for field in TRADES.split(", "))
    settings = "".join(f'<param name="{name}" value="{value}"/>' for name, value in parameters.items())
    wires = '<input port="1" stream="In"/><output port="1" stream="Out"/>'
    box = f'<box name="Result" type="{type_}">{wires}{settings}<target-list>{targets}</target-list></box>'
    body = f'<stream name="In"><schema>{fields}</schema></stream>{box}<output-stream name="Out"/>'
    return Case(f'<modify version="7.7"><add>{body}</add></modify>', ".sbapp")


SIDDHI_MEAN = "select symbol, avg(price) as mean group by symbol insert into Out;"
LANGUAGES = {
    "CQL filter": cql("SELECT symbol, price * 2 FROM In WHERE price > 50"),
    "CQL average": cql("SELECT symbol, AVG(price) FROM In [RANGE 60 SECONDS] GROUP BY symbol"),
    "CQL join": cql("ISTREAM(SELECT a.seqnum, b.seqnum FROM In [NOW] a, In [ROWS 500] b WHERE a.symbol = b.symbol)"),
    "CQL subquery": cql("ISTREAM(SELECT symbol FROM In [NOW] WHERE price > (SELECT AVG(price) FROM In [RANGE 60]))"),
    "Siddhi filter": siddhi("from In[price > 50] select symbol, price * 2 as doubled insert into Out;"),
    "Siddhi time": siddhi(f"from In#window.time(1 min) {SIDDHI_MEAN}"),
    "Siddhi timeBatch": siddhi(f"from In#window.timeBatch(1 min) {SIDDHI_MEAN}"),
    "Siddhi partition": siddhi(
        "partition with (symbol of In) begin "
        "from In#window.length(20) select symbol, max(price) as high insert into Out; end;"
    ),
    "Siddhi pattern": siddhi(
        "from every a=In[price > 90] -> b=In[symbol == a.symbol and price < 10] within 1 min "
        "select a.symbol, b.price insert into Out;"
    ),
    "StreamBase map": sbapp("map", '<expressions><include field="doubled">price * 2</include></expressions>'),
    "StreamBase aggregate": sbapp(
        "aggregate",
        '<expressions><include field="mean">avg(price)</include></expressions>',
        **{"dimension-type.0": "Tuple", "dimension-size.0": 20, "dimension-advance.0": 1},
        **{"group-by.0": "symbol", "group-by-name.0": "symbol"},
    ),
}


def keyed(table: pa.Table, keys: Callable[[np.random.Generator, int], np.ndarray], prefix: str = "") -> pa.Table:
    numbers = pa.array(keys(np.random.default_rng(2), len(table))).cast(pa.string())
    return table.set_column(1, "symbol", pc.binary_join_element_wise(prefix, numbers, ""))


def with_nulls(table: pa.Table) -> pa.Table:
    for index in (1, 2):
        missing = pa.array(np.random.default_rng(index).random(len(table)) < 0.4)
        table = table.set_column(index, table.field(index), pc.if_else(missing, None, table.column(index)))
    return table


def fifty_columns(table: pa.Table) -> pa.Table:
    columns = {f"c{number}": table["price" if number % 5 else "symbol"] for number in range(1, 50)}
    return pa.table(columns | {"time": table["time"]})


def hundred_nodes() -> str:
    kinds = ("type: map, fields: {price: price + 1}", "type: filter, predicates: [price > 0]")
    chain = "".join(f"\n  N{n}: {{from: {f'N{n - 1}' if n else 'In'}, {kinds[n % 2]}}}" for n in range(97))
    return chain + WORKLOADS["tumbling"].replace("from: In", "from: N96")


TWISTS = {
    "": lambda table: table,
    ", a million keys": partial(keyed, keys=lambda random, rows: random.integers(0, 10**6, rows)),
    ", skewed keys": partial(keyed, keys=lambda random, rows: random.zipf(1.2, rows)),
    ", 100-byte keys": partial(keyed, keys=lambda random, rows: random.integers(0, 1000, rows), prefix="x" * 97),
    ", 40% nulls": with_nulls,
}
UNIQUE = partial(keyed, keys=lambda _, rows: np.arange(rows), prefix="https://example.com/")
FIFTY = ", ".join(f"c{number}: {'double' if number % 5 else 'string'}" for number in range(1, 50)) + ", time: timestamp"
AWKWARD = {
    **{
        f"{name} workload{label}": flow(nodes, twist=twist)
        for name, nodes in WORKLOADS.items()
        for label, twist in TWISTS.items()
    },
    "filter, unique strings": flow(WORKLOADS["filter"], twist=UNIQUE),
    "filter, 50 columns": single("filter, predicates: [c1 > 90]", schema=FIFTY, twist=fifty_columns, share=0.2),
    "100 nodes": flow(hundred_nodes()),
    "two dimensions": aggregate(f"N: {{type: tuple, advance: 5, size: 5}}, {MINUTE}"),
    "size over advance of 3,600": aggregate("T: {type: field, field: time, advance: 60, size: 216000}"),
    "moving average of 100": aggregate("N: {type: tuple, advance: 1, size: 100}"),
    "moving median of 20": aggregate("N: {type: tuple, advance: 1, size: 20}", "m: median(price)"),
    "median": aggregate(MINUTE, "m: median(price)"),
    "count_distinct": aggregate(MINUTE, "m: count_distinct(price)"),
    "sliding max": flow(WORKLOADS["sliding"].replace("avg", "max")),
    "string functions": mapping("lower(symbol) + substr(symbol, 1, 2)"),
    "string functions, unique values": mapping("upper(symbol) + string(seqnum)", twist=UNIQUE),
    "string tests, unique values": mapping("contains(symbol, '77') or strlen(symbol) > 25", twist=UNIQUE),
    "regular expression": mapping("regexmatch('S0[1-3].*', symbol)"),
    "regular expression, unique values": mapping("regexmatch('.*7[1-3]', symbol)", twist=UNIQUE, share=0.1),
    "format": mapping("format('%s at %.2f', symbol, price)", share=0.1),
    "time functions": mapping("get_hour(time) + get_day_of_month(time)"),
    "format_time": mapping("format_time(time, 'yyyy-MM-dd HH:mm:ss')", share=0.1),
    "nested tuple": mapping("tuple(symbol, price)", share=0.03),
}

CASES = AWKWARD | OPERATORS | LANGUAGES
