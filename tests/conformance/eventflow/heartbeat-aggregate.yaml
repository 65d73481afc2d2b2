dialect: flow
about: beats close windows in silence, and give a count of zero
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    InputTics: {type: input, schema: {symbol: string, price: double}}
    Stamped: {type: map, from: InputTics, fields: {time: now()}}
    EverySecond: {type: heartbeat, from: Stamped, field: time, every: 1, slack: 0.01}
    Counted:
      type: aggregate
      from: EverySecond
      dimensions:
        time: {type: field, field: time, advance: 5, size: 5, partial: true}
      fields: {count: count(symbol)}
    TicCounts: {type: output, from: Counted}
events:
  - {at: 1.5, stream: InputTics, row: [IBM, 83.17]}
  - {at: 5.009}
  - {at: 5.01}
  - {at: 6.2, stream: InputTics, row: [IBM, 83.17]}
  - {at: 6.4, stream: InputTics, row: [IBM, 83.17]}
  - {at: 6.6, stream: InputTics, row: [IBM, 83.17]}
  - {at: 10.009}
  - {at: 10.01}
  - {at: 15.009}
  - {at: 15.01}
  - {at: 16}
expect:
  TicCounts:
    - {after: 3, row: [1]}
    - {after: 8, row: [3]}
    - {after: 10, row: [0]}
