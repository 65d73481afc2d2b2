title: Gather two checks
blurb: A Gather waits for both checks of an order, and gives up after thirty seconds.
rank: 32
about: >-
  The checks answer in any order. Once both have answered for an order, it comes out as one tuple and is forgotten.
  If one never does, the order comes out with nulls on that side.
steps:
  - say: Two orders have one answer each.
    stream: StockIn
    row: ["2026-03-04 09:00:00", 1, true]
  - {stream: CreditIn, row: ["2026-03-04 09:00:01", 2, true]}
  - say: Order 2 is complete first.
    stream: StockIn
    row: ["2026-03-04 09:00:03", 2, true]
    expect: {Verdicts: ["2, ship"]}
  - say: The credit check of order 1 never comes.
    advance: 30 s
    expect: {Verdicts: ["1, timed out"]}
