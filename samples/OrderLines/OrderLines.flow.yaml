format: 1
schemas:
  Line:
    item: string
    count: int
    price: double
nodes:
  OrdersIn:
    type: input
    schema:
      order: int
      lines: list(Line)
  EachLine:
    type: iterate
    from: OrdersIn
    over: lines
    filter: each.element.count > 0
    fields:
      line: each.index + 1
      '*': each.element.*
      cost: count * price
    drop: [lines]
  LinesOut:
    type: output
    from: EachLine
feeds:
  OrdersIn:
    file: OrdersIn.csv
layout:
  OrdersIn: [0, 0]
  EachLine: [256, 0]
  LinesOut: [512, 0]
