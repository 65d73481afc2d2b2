format: 1
nodes:
  TradesIn:
    type: input
    schema:
      seqnum: int
      symbol: string(12)
      price: double
      time: timestamp
  Aggregate2Dimensions:
    type: aggregate
    from: TradesIn
    dimensions:
      CountDim: {type: tuple, advance: 5, size: 5}
      TimeDim: {type: field, field: time, advance: 60, offset: 0, size: 60}
    group_by:
      symbol: symbol
    fields:
      numberShares: count()
      averagePricePerShare: avg(price)
      lowerBoundTimeWindow: openval("TimeDim")
      upperBoundTimeWindow: closeval("TimeDim")
      firstSeqnum: firstval(seqnum)
      lastSeqnum: lastval(seqnum)
  ConvertTimeToSeconds:
    type: map
    from: Aggregate2Dimensions
    fields:
      lowerBoundTimeWindow: to_seconds(lowerBoundTimeWindow)
      upperBoundTimeWindow: to_seconds(upperBoundTimeWindow)
  AvgPricePSOut:
    type: output
    from: ConvertTimeToSeconds
feeds:
  TradesIn:
    file: TradesIn.csv
layout:
  TradesIn: [0, 0]
  Aggregate2Dimensions: [256, 0]
  ConvertTimeToSeconds: [512, 0]
  AvgPricePSOut: [768, 0]
