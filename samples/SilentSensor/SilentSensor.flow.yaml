format: 1
nodes:
  ReadingsIn:
    type: input
    schema:
      time: timestamp
      sensor: string
      value: double
    time_field: time
  GoneQuiet:
    type: pattern
    from: ReadingsIn
    template: every input1 as latest -> not input1 as another for 30 s
    partition_by: [sensor]
    fields:
      sensor: sensor
      last_value: latest.value
  Silent:
    type: output
    from: GoneQuiet
feeds:
  ReadingsIn:
    file: ReadingsIn.csv
layout:
  ReadingsIn: [0, 0]
  GoneQuiet: [256, 0]
  Silent: [512, 0]
