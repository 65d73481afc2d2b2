format: 1
constants:
  lot: 100
nodes:
  OrdersIn:
    type: input
    schema:
      symbol: string
      shares: long
  Again:
    type: union
    from: [OrdersIn, Rest]
  AnyLeft:
    type: filter
    from: Again
    predicates: [shares > 0]
  Lot:
    type: map
    from: AnyLeft
    fields:
      shares: min(shares, lot)
  Rest:
    type: map
    from: AnyLeft
    fields:
      shares: shares - lot
  LotsOut:
    type: output
    from: Lot
feeds:
  OrdersIn:
    file: OrdersIn.csv
layout:
  OrdersIn: [0, 0]
  Again: [224, 0]
  AnyLeft: [448, 0]
  Lot: [672, 0]
  Rest: [672, 112]
  LotsOut: [896, 0]
