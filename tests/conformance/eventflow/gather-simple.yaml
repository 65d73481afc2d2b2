dialect: flow
about: two branches are reunited by a sequence number
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    TradesIn: {type: input, schema: {Symbol: string, Volume: int, Price: double}}
    Numbered: {type: sequence, from: TradesIn, field: TradeID}
    ByVolume: {type: map, from: Numbered, fields: {VolAlarm: Volume >= 10000}}
    ByPrice: {type: map, from: Numbered, fields: {PriceAlarm: Price >= 200.0}}
    Both: {type: gather, from: [ByVolume, ByPrice], key: TradeID, fields: {BigTradeAlarm: VolAlarm && PriceAlarm}}
    BigTradeAlarm: {type: output, from: Both}
events:
  - {stream: TradesIn, row: [intc, 10000, 201.0]}
  - {stream: TradesIn, row: [intc, 10000, 199.0]}
  - {stream: TradesIn, row: [intc, 1000, 201.0]}
  - {stream: TradesIn, row: [intc, 1000, 187.0]}
expect:
  BigTradeAlarm:
    - {after: 1, row: [true]}
    - {after: 2, row: [false]}
    - {after: 3, row: [false]}
    - {after: 4, row: [false]}
