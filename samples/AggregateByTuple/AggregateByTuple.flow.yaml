format: 1
nodes:
  TradesIn:
    type: input
    schema:
      symbol: string(12)
      price: double
  LastThree:
    type: aggregate
    from: TradesIn
    dimensions:
      CountDim: {type: tuple, advance: 1, size: 3}
    group_by:
      symbol: symbol
    fields:
      average: avg(price)
      highest: max(price)
  MovingAverage:
    type: output
    from: LastThree
feeds:
  TradesIn:
    file: TradesIn.csv
layout:
  TradesIn: [0, 0]
  LastThree: [256, 0]
  MovingAverage: [512, 0]
