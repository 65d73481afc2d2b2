format: 1
nodes:
  LondonIn:
    type: input
    schema:
      time: timestamp
      symbol: string
      price: double
    time_field: time
  ParisIn:
    type: input
    schema:
      time: timestamp
      symbol: string
      price: double
    time_field: time
  Apart:
    type: join
    from: [LondonIn, ParisIn]
    predicate: input1.symbol == input2.symbol and abs(input1.price - input2.price) >= 1
    by: values
    first_field: time
    first_size: 1 min
    fields:
      symbol: input1.symbol
      london: input1.price
      paris: input2.price
  Gaps:
    type: output
    from: Apart
feeds:
  LondonIn:
    file: LondonIn.csv
  ParisIn:
    file: ParisIn.csv
layout:
  LondonIn: [0, 0]
  ParisIn: [0, 80]
  Apart: [256, 32]
  Gaps: [512, 32]
