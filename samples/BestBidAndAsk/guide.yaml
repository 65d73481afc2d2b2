title: Best bid and ask
blurb: A table keeps each symbol's highest bid and lowest ask, and reports when either improves.
rank: 35
about: >-
  One Query inserts a symbol's first quote and updates it afterwards. It sees the row before and after the change,
  as old and new, and so can tell whether anything improved.
steps:
  - say: A symbol's first quote is its best so far.
    stream: QuotesIn
    row: [AMAT, 20, 21]
    expect: {BestQuotes: ["AMAT, 20, 21, 1"]}
  - {stream: QuotesIn, row: [INTC, 30, 30.5], expect: {BestQuotes: ["INTC, 30, 30.5, 0.5"]}}
  - say: This is worse on both sides, so nothing comes out.
    stream: QuotesIn
    row: [AMAT, 19.5, 21.5]
  - say: A higher bid narrows the spread. The best ask stays.
    stream: QuotesIn
    row: [AMAT, 20.25, 21.25]
    expect: {BestQuotes: ["AMAT, 20.25, 21, 0.75"]}
  - {stream: QuotesIn, row: [AMAT, 20, 20.5], expect: {BestQuotes: ["AMAT, 20.25, 20.5, 0.25"]}}
