format: 1
nodes:
  PointsIn:
    type: input
    schema:
      player: string
      points: int
  Scores:
    type: table
    schema:
      player: string
      points: long
    primary_key: [player]
    indexes:
      - [points]
  AddPoints:
    type: query
    from: PointsIn
    table: Scores
    operation: insert
    if_exists: update
    changes:
      points: old.points + input.points
  TopThree:
    type: query
    from: AddPoints
    table: Scores
    operation: read
    order_by: [current.points]
    descending: true
    limit: 3
    keep: none
  Leaders:
    type: output
    from: TopThree
feeds:
  PointsIn:
    file: PointsIn.csv
layout:
  PointsIn: [0, 0]
  Scores: [384, 144]
  AddPoints: [256, 0]
  TopThree: [512, 0]
  Leaders: [768, 0]
