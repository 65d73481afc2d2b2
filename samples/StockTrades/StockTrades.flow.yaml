format: 1
nodes:
  Trades:
    type: input
    schema:
      time: timestamp
      symbol: string
      market: string
      amount: long
    time_field: time
  LastDay:
    type: window
    from: Trades
    by: time
    size: 24 h
  Totals:
    type: relation_aggregate
    from: LastDay
    group_by:
      symbol: symbol
      market: market
    fields:
      trades: count()
      total: sum(amount)
  NewTotals:
    type: to_stream
    from: Totals
  LastThree:
    type: window
    from: NewTotals
    by: rows
    size: 3
    partition_by:
      - symbol
      - market
  LastOne:
    type: window
    from: NewTotals
    by: rows
    size: 1
    partition_by:
      - symbol
      - market
  History:
    type: output
    from: LastThree
  Latest:
    type: output
    from: LastOne
  Board:
    type: table_output
    from: LastThree
    table: stock_totals
feeds:
  Trades:
    file: Trades.csv
layout:
  Trades: [0, 0]
  LastDay: [256, 0]
  Totals: [512, 0]
  NewTotals: [768, 0]
  LastThree: [1024, -48]
  LastOne: [1024, 48]
  Board: [1280, -144]
  History: [1280, -48]
  Latest: [1280, 48]
