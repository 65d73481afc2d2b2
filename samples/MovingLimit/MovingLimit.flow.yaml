format: 1
nodes:
  LimitsIn:
    type: input
    schema:
      degrees: double
  limit:
    type: variable
    from: LimitsIn
    initial: 30.0
    update: degrees
  ReadingsIn:
    type: input
    schema:
      room: string
      degrees: double
  TooWarm:
    type: filter
    from: ReadingsIn
    predicates: [degrees > limit]
  Alerts:
    type: output
    from: TooWarm
feeds:
  LimitsIn:
    file: LimitsIn.csv
  ReadingsIn:
    file: ReadingsIn.csv
layout:
  LimitsIn: [0, 0]
  limit: [256, 0]
  ReadingsIn: [0, 112]
  TooWarm: [256, 112]
  Alerts: [512, 112]
