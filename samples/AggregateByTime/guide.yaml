title: Requests per minute
blurb: A time dimension counts each page's requests, and closes by the clock even when none arrives.
rank: 4
about: >-
  The input's time field drives a virtual clock, so a minute takes no waiting.
  Clear the input's clock field to run the same flow by the wall clock.
steps:
  - say: The first request sets the clock.
    stream: RequestsIn
    row: ["2026-03-04 09:00:05", /home, 120]
  - {stream: RequestsIn, row: ["2026-03-04 09:00:20", /shop, 340]}
  - {stream: RequestsIn, row: ["2026-03-04 09:00:45", /home, 95]}
  - say: The clock passes 09:01, and the windows of both pages close.
    stream: RequestsIn
    row: ["2026-03-04 09:01:10", /home, 80]
    expect: {Traffic: ["/home, 2, 120", "/shop, 1, 340"]}
  - say: The clock alone closes the next window.
    advance: 1 min
    expect: {Traffic: ["/home, 1, 80"]}
