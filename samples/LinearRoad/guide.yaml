title: Linear Road
blurb: CQL views find congestion and accidents on a highway, and charge a toll to each car that enters a jam.
rank: 8
about: >-
  All the reports of one second count as simultaneous, so that second's results come out when the clock moves on.
steps:
  - say: Two cars stand at the same spot.
    stream: Positions
    row: [0, 1, 0, 6000]
  - {stream: Positions, row: [0, 2, 0, 6000]}
  - say: The clock moves on. Their segment is congested, and both have just entered it.
    stream: Positions
    row: [30, 1, 0, 6000]
    expect: {Congested: ["+ 1, 2"], Tolls: ["1, 1, 8", "2, 1, 8"]}
  - {stream: Positions, row: [30, 2, 0, 6000]}
  - say: Neither has moved, so there is an accident. A third car arrives.
    stream: Positions
    row: [40, 3, 15, 5400]
    expect: {Accidents: ["+ 6000, 2"]}
  - say: It pays more, as the segment now holds three cars.
    advance: 1 s
    expect: {Congested: ["- 1, 2", "+ 1, 3"], Tolls: ["3, 1, 18"]}
