format: 1
nodes:
  PricesIn:
    type: input
    schema:
      price: double
  Fast:
    type: module
    from: PricesIn
    file: Smoother.flow.yaml
  Slow:
    type: module
    from: PricesIn
    file: Smoother.flow.yaml
    parameters:
      TUPLES: '4'
  FastOut:
    type: output
    from: Fast
  SlowOut:
    type: output
    from: Slow
feeds:
  PricesIn:
    file: PricesIn.csv
layout:
  PricesIn: [0, 48]
  Fast: [256, 0]
  Slow: [256, 96]
  FastOut: [512, 0]
  SlowOut: [512, 96]
