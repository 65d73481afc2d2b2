dialect: flow
about: a read through an index on an expression
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    QueryByPriceDelta:
      type: input
      schema: {queryPriceChange: double}
    Symbols:
      type: table
      schema: {symbol: string, lastPriceChange: double}
      primary_key: [symbol]
      rows:
      - [IBM, -4.3]
      - [MSFT, 6.7]
      - [GOOG, -2.3]
      - [APPL, 9.3]
      indexes:
      - [abs(lastPriceChange)]
    EnsureAbsolute:
      type: map
      from: QueryByPriceDelta
      fields: {queryPriceChange: abs(queryPriceChange)}
    Query:
      type: query
      from: EnsureAbsolute
      table: Symbols
      operation: read
      where: abs(current.lastPriceChange) == input.queryPriceChange
      no_match: fallback
      fallback: {symbol: '"NOTFOUND"'}
      fields: {symbol: current.symbol, lastPriceChange: current.lastPriceChange}
      keep: none
    QueryResults: {type: output, from: Query}
events:
  - {stream: QueryByPriceDelta, row: [4.3]}
  - {stream: QueryByPriceDelta, row: [-4.3]}
expect:
  QueryResults:
    - {after: 1, row: [IBM, -4.3]}
    - {after: 2, row: [IBM, -4.3]}
