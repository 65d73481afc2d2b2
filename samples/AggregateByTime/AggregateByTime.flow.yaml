format: 1
nodes:
  RequestsIn:
    type: input
    schema:
      time: timestamp
      page: string
      millis: int
    time_field: time
  PerMinute:
    type: aggregate
    from: RequestsIn
    dimensions:
      Minute: {type: time, advance: 1 min, size: 1 min}
    group_by:
      page: page
    fields:
      requests: count()
      slowest: max(millis)
  Traffic:
    type: output
    from: PerMinute
feeds:
  RequestsIn:
    file: RequestsIn.csv
layout:
  RequestsIn: [0, 0]
  PerMinute: [256, 0]
  Traffic: [512, 0]
