format: 1
nodes:
  LondonIn:
    type: input
    schema:
      arrived: timestamp
      time: timestamp
      symbol: string
      price: double
    time_field: arrived
  ParisIn:
    type: input
    schema:
      arrived: timestamp
      time: timestamp
      symbol: string
      price: double
    time_field: arrived
  LondonBeat:
    type: heartbeat
    from: LondonIn
    field: time
    every: 5
    slack: 2
  ParisBeat:
    type: heartbeat
    from: ParisIn
    field: time
    every: 5
    slack: 2
  InOrder:
    type: merge
    from: [LondonBeat, ParisBeat]
    field: time
  DropBeats:
    type: filter
    from: InOrder
    predicates:
      - notnull(symbol)
  Shown:
    type: map
    from: DropBeats
    keep:
      - symbol
      - price
    fields:
      second: get_second(time)
  Trades:
    type: output
    from: Shown
feeds:
  LondonIn:
    file: LondonIn.csv
  ParisIn:
    file: ParisIn.csv
layout:
  LondonIn: [0, 0]
  ParisIn: [0, 80]
  LondonBeat: [256, 0]
  ParisBeat: [256, 80]
  InOrder: [512, 32]
  DropBeats: [768, 32]
  Shown: [1024, 32]
  Trades: [1280, 32]
