dialect: flow
about: a list of tuples from a window, taken apart again under a running condition and a filter
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    StockIn:
      type: input
      schema: {Symbol: string, Name: string, Volume: int, Price: double}
    AggregateList:
      type: aggregate
      from: StockIn
      dimensions:
        list: {type: tuple, advance: 3, size: 3}
      group_by: {symbol: Symbol}
      fields: {list: "aggregatelist(tuple(Symbol, Name, Volume, Price))", input_*: firstval(*)}
    IterateOverList:
      type: iterate
      from: AggregateList
      over: list
      condition: sum(each.element.Volume) < 15000
      filter: each.element.Volume * each.element.Price > 5000
      keep: none
      fields:
        StockName: each.element.Name
        StockSymbol: each.element.Symbol
        StockCost: each.element.Volume * each.element.Price
    StockOut: {type: output, from: IterateOverList}
events:
  - {stream: StockIn, row: [IBM, IBM Corporation, 4000, 127.81]}
  - {stream: StockIn, row: [DELL, Dell Inc, 2500, 13.62]}
  - {stream: StockIn, row: [IBM, IBM Corporation, 1000, 128.0]}
  - {stream: StockIn, row: [DELL, Dell Inc, 500, 13.64]}
  - {stream: StockIn, row: [MSFT, Microsoft Corporation, 6000, 28.7]}
  - {stream: StockIn, row: [DELL, Dell Inc, 2000, 13.75]}
  - {stream: StockIn, row: [MSFT, Microsoft Corporation, 400, 27.75]}
  - {stream: StockIn, row: [IBM, IBM Corporation, 2500, 129.62]}
  - {stream: StockIn, row: [MSFT, Microsoft Corporation, 1400, 29.45]}
expect:
  StockOut:
    - {after: 6, row: [Dell Inc, DELL, 34050.0]}
    - {after: 6, row: [Dell Inc, DELL, 6820.0]}
    - {after: 6, row: [Dell Inc, DELL, 27500.0]}
    - {after: 8, row: [IBM Corporation, IBM, 511240.0]}
    - {after: 8, row: [IBM Corporation, IBM, 128000.0]}
    - {after: 8, row: [IBM Corporation, IBM, 324050.0]}
    - {after: 9, row: [Microsoft Corporation, MSFT, 172200.0]}
    - {after: 9, row: [Microsoft Corporation, MSFT, 11100.0]}
    - {after: 9, row: [Microsoft Corporation, MSFT, 41230.0]}
