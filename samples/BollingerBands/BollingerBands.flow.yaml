format: 1
nodes:
  PricesIn:
    type: input
    schema:
      symbol: string
      price: double
  LastSix:
    type: aggregate
    from: PricesIn
    dimensions:
      Recent: {type: tuple, advance: 1, size: 6}
    group_by:
      symbol: symbol
    fields:
      price: lastval(price)
      mean: avg(price)
      deviation: stdevp(price)
  AddBands:
    type: map
    from: LastSix
    keep:
      - symbol
      - price
    fields:
      lower: round(mean - 2 * deviation, 2)
      middle: round(mean, 2)
      upper: round(mean + 2 * deviation, 2)
  Bands:
    type: output
    from: AddBands
  Outside:
    type: filter
    from: AddBands
    predicates:
      - price < lower or price > upper
  Breakouts:
    type: output
    from: Outside
feeds:
  PricesIn:
    file: PricesIn.csv
layout:
  PricesIn: [0, 32]
  LastSix: [256, 32]
  AddBands: [512, 32]
  Bands: [768, 0]
  Outside: [768, 80]
  Breakouts: [1024, 80]
