dialect: flow
about: each group is merged apart, and a tuple waits until the other input has reached it
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    ReutersIn: {type: input, schema: {Symbol: string, Volume: int, PricePS: double, Time: int, FeedID: int}}
    ComstockIn: {type: input, schema: {Symbol: string, Volume: int, PricePS: double, Time: int, FeedID: int}}
    Merged: {type: merge, from: [ReutersIn, ComstockIn], field: Time, partition_by: [FeedID]}
    MergeOut: {type: output, from: Merged}
events:
  - {stream: ComstockIn, row: [amat, 100, 23.0, 10, 0]}
  - {stream: ComstockIn, row: [amat, 100, 23.0, 10, 1]}
  - {stream: ReutersIn, row: [intc, 200, 21.0, 11, 0]}
  - {stream: ReutersIn, row: [intc, 200, 21.0, 11, 1]}
  - {stream: ReutersIn, row: [msft, 100, 40.0, 12, 0]}
  - {stream: ReutersIn, row: [msft, 100, 40.0, 12, 1]}
  - {stream: ComstockIn, row: [amat, 300, 24.0, 15, 0]}
  - {stream: ComstockIn, row: [amat, 300, 24.0, 15, 1]}
expect:
  MergeOut:
    - {after: 3, row: [amat, 100, 23.0, 10, 0]}
    - {after: 4, row: [amat, 100, 23.0, 10, 1]}
    - {after: 7, row: [intc, 200, 21.0, 11, 0]}
    - {after: 7, row: [msft, 100, 40.0, 12, 0]}
    - {after: 8, row: [intc, 200, 21.0, 11, 1]}
    - {after: 8, row: [msft, 100, 40.0, 12, 1]}
