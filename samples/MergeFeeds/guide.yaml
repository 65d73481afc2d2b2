title: Merge two feeds
blurb: A Merge puts two feeds in time order, and Heartbeats keep it moving when one goes quiet.
rank: 30
about: >-
  A Merge lets a tuple go only when every input has reached its time, so a silent input would hold it up for ever.
  Each Heartbeat vouches for its feed every five seconds, after waiting two more for data that is on its way.
steps:
  - say: This waits, since Paris might yet send something earlier.
    stream: LondonIn
    row: ["2026-03-04 09:00:02", "2026-03-04 09:00:02", BP, 4.5]
  - say: And so it does, two seconds late. London is already past this trade, so it leaves at once.
    stream: ParisIn
    row: ["2026-03-04 09:00:03", "2026-03-04 09:00:01", AXA, 31]
    expect: {Trades: ["AXA, 31, 1"]}
  - say: Paris passes the London trade, which can now leave. This one waits for London.
    stream: ParisIn
    row: ["2026-03-04 09:00:04", "2026-03-04 09:00:04", AXA, 31.5]
    expect: {Trades: ["BP, 4.5, 2"]}
  - say: London is silent, and its beat for 09:00:05 frees the trade.
    advance: 3 s
    expect: {Trades: ["AXA, 31.5, 4"]}
