dialect: flow
about: a buffer of two releases the lowest as each further tuple comes, which may be that tuple
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    StockIn: {type: input, schema: {Symbol: string, Volume: int, Time: int}}
    Sorted: {type: bsort, from: StockIn, field: Time, size: 2}
    StockOut: {type: output, from: Sorted}
events:
  - {stream: StockIn, row: [msft, 100, 10]}
  - {stream: StockIn, row: [msft, 100, 30]}
  - {stream: StockIn, row: [intc, 100, 5]}
  - {stream: StockIn, row: [msft, 100, 25]}
  - {stream: StockIn, row: [amat, 100, 2]}
  - {stream: StockIn, row: [intc, 100, 15]}
  - {stream: StockIn, row: [msft, 100, 40]}
expect:
  StockOut:
    - {after: 3, row: [intc, 100, 5]}
    - {after: 4, row: [msft, 100, 10]}
    - {after: 5, row: [amat, 100, 2]}
    - {after: 6, row: [intc, 100, 15]}
    - {after: 7, row: [msft, 100, 25]}
