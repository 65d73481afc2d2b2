format: 1
nodes:
  TempStream:
    type: input
    schema:
      deviceID: long
      roomNo: int
      temp: double
  LastMinute:
    type: window
    from: TempStream
    by: time
    size: 1 min
  MovingAverage:
    type: relation_aggregate
    from: LastMinute
    group_by:
      roomNo: roomNo
    fields:
      avgTemp: avg(temp)
    emits: both
  AvgRoomTempStream:
    type: output
    from: MovingAverage
  EachMinute:
    type: batch_window
    from: TempStream
    by: time
    size: 1 min
  MinuteAverage:
    type: relation_aggregate
    from: EachMinute
    group_by:
      roomNo: roomNo
    fields:
      avgTemp: avg(temp)
    emits: both
  AvgRoomTempPerMinStream:
    type: output
    from: MinuteAverage
  OverallAverage:
    type: relation_aggregate
    from: TempStream
    fields:
      roomNo: roomNo
      avgTemp: avg(temp)
    emits: inserted
  AvgTempFromStartStream:
    type: output
    from: OverallAverage
feeds:
  TempStream:
    file: events.csv
    time_column: time
layout:
  TempStream: [0, 128]
  LastMinute: [256, 0]
  MovingAverage: [512, 0]
  AvgRoomTempStream: [768, 0]
  EachMinute: [256, 128]
  MinuteAverage: [512, 128]
  AvgRoomTempPerMinStream: [768, 128]
  OverallAverage: [512, 256]
  AvgTempFromStartStream: [768, 256]
