title: Price gaps
blurb: A Join of two streams finds prices that differ between markets within a minute.
rank: 33
about: >-
  Each price is compared with those of the other market that lie within a minute of it.
  A price can match several times, and is forgotten once the other market is a minute past it.
steps:
  - {stream: LondonIn, row: ["2026-03-04 09:00:00", SHEL, 25]}
  - say: These two are close in price.
    stream: ParisIn
    row: ["2026-03-04 09:00:10", SHEL, 25.5]
  - {stream: LondonIn, row: ["2026-03-04 09:00:20", SHEL, 25.25]}
  - say: This differs from both London prices.
    stream: ParisIn
    row: ["2026-03-04 09:00:40", SHEL, 27]
    expect: {Gaps: ["SHEL, 25, 27", "SHEL, 25.25, 27"]}
  - say: The first London price is now more than a minute away.
    stream: ParisIn
    row: ["2026-03-04 09:01:10", SHEL, 28]
    expect: {Gaps: ["SHEL, 25.25, 28"]}
