format: 1
description: The mean of the last so many prices.
parameters:
  TUPLES: '2'
nodes:
  In:
    type: input
    schema:
      price: double
  Mean:
    type: aggregate
    from: In
    dimensions:
      Last: {type: tuple, advance: 1, size: '${TUPLES}'}
    fields:
      mean: avg(price)
  Out:
    type: output
    from: Mean
layout:
  In: [0, 0]
  Mean: [256, 0]
  Out: [512, 0]
