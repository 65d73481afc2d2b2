title: Top three
blurb: One Query keeps each player's total in a Table, and another reads the three highest.
rank: 22
about: >-
  The dotted lines join each Query to its Table. The index on points lets the read stop after three rows,
  however many players there are.
steps:
  - say: A new player is inserted, and the read that follows sees the row at once.
    stream: PointsIn
    row: [Ada, 30]
    expect: {Leaders: ["Ada, 30"]}
  - {stream: PointsIn, row: [Bo, 50], expect: {Leaders: ["Bo, 50", "Ada, 30"]}}
  - {stream: PointsIn, row: [Cy, 20], expect: {Leaders: ["Bo, 50", "Ada, 30", "Cy, 20"]}}
  - say: A fourth player is in the table, but not among the leaders.
    stream: PointsIn
    row: [Dee, 10]
    expect: {Leaders: ["Bo, 50", "Ada, 30", "Cy, 20"]}
  - say: The key exists, so the points are added to the old row.
    stream: PointsIn
    row: [Dee, 45]
    expect: {Leaders: ["Dee, 55", "Bo, 50", "Ada, 30"]}
