title: A loop that splits orders
blurb: A wire back to a Union sends what is left of an order round again, until it is all in lots.
rank: 32
about: >-
  The size of a lot is a constant of the flow. Click the empty canvas to see it in Properties.
steps:
  - {say: A small order is one lot., stream: OrdersIn, row: [AMAT, "80"], expect: {LotsOut: ["AMAT, 80"]}}
  - say: This one goes round the loop until nothing is left, before any other order is read.
    stream: OrdersIn
    row: [INTC, "250"]
    expect: {LotsOut: ["INTC, 100", "INTC, 100", "INTC, 50"]}
