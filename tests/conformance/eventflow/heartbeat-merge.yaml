dialect: flow
about: beats follow the data's own time, and keep a Merge moving while an input is silent
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    Feed1: {type: input, schema: {symbol: string, price: double, time: timestamp}}
    Feed2: {type: input, schema: {symbol: string, price: double, time: timestamp}}
    Tag1: {type: map, from: Feed1, fields: {isDataTuple: "true"}}
    Tag2: {type: map, from: Feed2, fields: {isDataTuple: "true"}}
    Beat1: {type: heartbeat, from: Tag1, field: time, every: 0.5, slack: 2}
    Beat2: {type: heartbeat, from: Tag2, field: time, every: 0.5, slack: 2}
    Merged: {type: merge, from: [Beat1, Beat2], field: time}
    DataOnly: {type: filter, from: Merged, predicates: [isDataTuple]}
    MergedFeeds: {type: output, from: DataOnly}
events:
  - {at: 0, stream: Feed1, row: [IBM, 83.17, '2005-11-02 12:00:00']}
  - {at: 5, stream: Feed2, row: [MSFT, 24.89, '2005-11-02 12:00:30']}
  - {at: 35}
expect:
  MergedFeeds:
    - {after: 2, row: [IBM, 83.17, '2005-11-02T12:00:00Z', true]}
    - {after: 3, row: [MSFT, 24.89, '2005-11-02T12:00:30Z', true]}
