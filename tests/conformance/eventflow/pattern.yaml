dialect: flow
about: a trade matches each later quote of its symbol, and is not used up
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    MarketData:
      type: input
      schema: {symbol: string, price: double, time: timestamp}
    TradeData:
      type: input
      schema: {symbol: string, price: double, shares: int, time: timestamp}
    RelevanceFilter:
      type: pattern
      from: [MarketData, TradeData]
      template: input2 -> input1
      predicate: input2.symbol == input1.symbol
      fields: {symbol: input1.symbol, price: input1.price, time: input1.time}
      match: all
      field: time
      within: 86400
      exclusive: true
    RelevantMarketData: {type: output, from: RelevanceFilter}
events:
  - {stream: MarketData, row: [GOOG, 10.0, 1]}
  - {stream: TradeData, row: [GOOG, 10.0, 20, 2]}
  - {stream: MarketData, row: [GOOG, 11.0, 3]}
  - {stream: TradeData, row: [YHOO, 10.0, 20, 4]}
  - {stream: MarketData, row: [GOOG, 11.0, 5]}
  - {stream: MarketData, row: [YHOO, 11.0, 6]}
expect:
  RelevantMarketData:
    - {after: 3, row: [GOOG, 11.0, 3]}
    - {after: 5, row: [GOOG, 11.0, 5]}
    - {after: 6, row: [YHOO, 11.0, 6]}
