format: 1
nodes:
  ReadingsIn:
    type: input
    schema:
      taken: int
      value: double
  Reorder:
    type: bsort
    from: ReadingsIn
    field: taken
    size: 2
  Number:
    type: sequence
    from: Reorder
    field: place
  InOrder:
    type: output
    from: Number
feeds:
  ReadingsIn:
    file: ReadingsIn.csv
layout:
  ReadingsIn: [0, 0]
  Reorder: [256, 0]
  Number: [512, 0]
  InOrder: [768, 0]
