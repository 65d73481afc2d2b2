format: 1
nodes:
  StockIn:
    type: input
    schema:
      time: timestamp
      order: int
      in_stock: bool
    time_field: time
  CreditIn:
    type: input
    schema:
      time: timestamp
      order: int
      approved: bool
    time_field: time
  BothChecks:
    type: gather
    from: [StockIn, CreditIn]
    key: order
    timeout: 30
    fields:
      order: order
      verdict: if isnull(in_stock) or isnull(approved) then "timed out" else if in_stock and approved then "ship" else "refuse"
  Verdicts:
    type: output
    from: BothChecks
feeds:
  StockIn:
    file: StockIn.csv
  CreditIn:
    file: CreditIn.csv
layout:
  StockIn: [0, 0]
  CreditIn: [0, 80]
  BothChecks: [256, 32]
  Verdicts: [512, 32]
