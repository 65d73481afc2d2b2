dialect: flow
about: every row of a table is read on each tick, and an empty table gives one row of nulls
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    SetPrice:
      type: input
      schema: {symbol: string, price: double}
    NameValuePairs:
      type: table
      schema: {symbol: string, price: double}
      primary_key: [symbol]
      ordered: true
    RecordPrice: {type: query, from: SetPrice, table: NameValuePairs, operation: insert, if_exists: overwrite, keep: none}
    EveryFiveSeconds: {type: metronome, every: 5}
    ReadAllRows:
      type: query
      from: EveryFiveSeconds
      table: NameValuePairs
      operation: read
      no_match: nulls
      fields: {symbol: current.symbol, price: current.price}
    CurrentPrices: {type: output, from: ReadAllRows}
events:
  - {at: 5}
  - {at: 7, stream: SetPrice, row: [INTC, 23.25]}
  - {at: 10}
  - {at: 12, stream: SetPrice, row: [MSFT, 25.75]}
  - {at: 16}
expect:
  CurrentPrices:
    - {after: 1, row: [5, null, null]}
    - {after: 3, row: [10, INTC, 23.25]}
    - {after: 5, row: [15, INTC, 23.25]}
    - {after: 5, row: [15, MSFT, 25.75]}
