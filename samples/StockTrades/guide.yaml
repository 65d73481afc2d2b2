title: A day of stock trades
blurb: Count and sum the last 24 hours by symbol and market, and keep each key's last three totals and its last.
rank: 7
about: >-
  The outputs are relations. Choose one in Application Output and show its Contents to see it as a live table.
  The trades' own times drive the clock, so a day takes no waiting.
  Board keeps the last three totals in a global table, stock_totals in StockTrades.sqlite, which the Tables pane shows.
  It outlives Stop, and the next Run continues. Taking step 1 again offers a fresh start.
steps:
  - say: The first trade makes the first total.
    stream: Trades
    row: ["2026-03-04 09:30:00", ACME, NYSE, 100]
    expect: {History: ["+ ACME, NYSE, 1, 100"], Latest: ["+ ACME, NYSE, 1, 100"]}
  - say: Another market is another key.
    stream: Trades
    row: ["2026-03-04 10:00:00", ACME, LSE, 40]
    expect: {History: ["+ ACME, LSE, 1, 40"], Latest: ["+ ACME, LSE, 1, 40"]}
  - say: A new total replaces the old in Latest, and joins it in History.
    stream: Trades
    row: ["2026-03-04 11:00:00", ACME, NYSE, 250]
    expect: {History: ["+ ACME, NYSE, 2, 350"], Latest: ["- ACME, NYSE, 1, 100", "+ ACME, NYSE, 2, 350"]}
  - stream: Trades
    row: ["2026-03-04 12:00:00", ACME, NYSE, 50]
    expect: {History: ["+ ACME, NYSE, 3, 400"], Latest: ["- ACME, NYSE, 2, 350", "+ ACME, NYSE, 3, 400"]}
  - say: A day after the first trade, it expires. That makes a fourth total, which pushes the first out of History.
    advance: 21 h 30 min
    expect:
      History: ["- ACME, NYSE, 1, 100", "+ ACME, NYSE, 2, 300"]
      Latest: ["- ACME, NYSE, 3, 400", "+ ACME, NYSE, 2, 300"]
