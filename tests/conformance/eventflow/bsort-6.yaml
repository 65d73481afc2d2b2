dialect: flow
about: a buffer of six is silent until the seventh tuple
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    StockIn: {type: input, schema: {Symbol: string, Volume: int, Time: int}}
    Sorted: {type: bsort, from: StockIn, field: Time, size: 6}
    StockOut: {type: output, from: Sorted}
events:
  - {stream: StockIn, row: [msft, 100, 10]}
  - {stream: StockIn, row: [msft, 100, 30]}
  - {stream: StockIn, row: [intc, 100, 5]}
  - {stream: StockIn, row: [msft, 100, 25]}
  - {stream: StockIn, row: [amat, 100, 2]}
  - {stream: StockIn, row: [intc, 100, 15]}
  - {stream: StockIn, row: [msft, 100, 40]}
  - {stream: StockIn, row: [intc, 100, 20]}
  - {stream: StockIn, row: [intc, 100, 18]}
expect:
  StockOut:
    - {after: 7, row: [amat, 100, 2]}
    - {after: 8, row: [intc, 100, 5]}
    - {after: 9, row: [msft, 100, 10]}
