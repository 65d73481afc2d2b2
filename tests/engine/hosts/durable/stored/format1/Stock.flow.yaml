format: 1

nodes:
  Trades: {type: input, schema: {symbol: string, shares: int, time: timestamp}, time_field: time}
  Recent: {type: window, from: Trades, by: time, size: 10}
  Totals:
    type: relation_aggregate
    from: Recent
    group_by: {symbol: symbol}
    fields: {trades: count(), shares: sum(shares)}
  Kept: {type: table_output, from: Totals, table: totals}
  Log: {type: table_append, from: Trades, table: log}
  Fives: {type: aggregate, from: Trades, dimensions: {N: {type: tuple, advance: 5, size: 5}}, fields: {n: sum(shares)}}
  Out: {type: output, from: Fives}
