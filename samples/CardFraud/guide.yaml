title: Card fraud
blurb: A pattern spots a tiny payment that tests a stolen card, followed within ten minutes by a large one.
rank: 20
about: >-
  Each payment under 2 opens an attempt for its card. The attempt waits for a payment over 500 on that card,
  skips any other, and is forgotten after ten minutes.
steps:
  - say: A tiny payment opens an attempt for this card.
    stream: PaymentsIn
    row: ["2026-03-04 09:00:00", "4417", 1.0]
  - {stream: PaymentsIn, row: ["2026-03-04 09:01:00", "5520", 1.5]}
  - say: A large payment alone is no match.
    stream: PaymentsIn
    row: ["2026-03-04 09:02:00", "6011", 900.0]
  - say: An ordinary payment is skipped, and the attempt waits on.
    stream: PaymentsIn
    row: ["2026-03-04 09:03:00", "4417", 24.5]
  - say: The large payment completes the pattern.
    stream: PaymentsIn
    row: ["2026-03-04 09:04:00", "4417", 780.0]
    expect: {Alerts: ["4417, 1, 780"]}
  - say: This one comes too long after its card's tiny payment.
    stream: PaymentsIn
    row: ["2026-03-04 09:20:00", "5520", 650.0]
