format: 1
nodes:
  QuotesIn:
    type: input
    schema:
      symbol: string
      bid: double
      ask: double
  Best:
    type: table
    schema:
      symbol: string
      bid: double
      ask: double
    primary_key:
      - symbol
  KeepBest:
    type: query
    from: QuotesIn
    table: Best
    operation: insert
    if_exists: update
    changes:
      bid: max(old.bid, input.bid)
      ask: min(old.ask, input.ask)
    keep:
      - symbol
    fields:
      bid: new.bid
      ask: new.ask
      improved: isnull(old.symbol) or new.bid > old.bid or new.ask < old.ask
  Improved:
    type: filter
    from: KeepBest
    predicates:
      - improved
  Spread:
    type: map
    from: Improved
    keep:
      - symbol
      - bid
      - ask
    fields:
      spread: ask - bid
  BestQuotes:
    type: output
    from: Spread
feeds:
  QuotesIn:
    file: QuotesIn.csv
layout:
  QuotesIn: [0, 0]
  Best: [256, 112]
  KeepBest: [256, 0]
  Improved: [512, 0]
  Spread: [768, 0]
  BestQuotes: [1024, 0]
