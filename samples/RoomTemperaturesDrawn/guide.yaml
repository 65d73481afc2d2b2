title: Room temperatures, drawn
blurb: A sliding window, a batch window and no window at all, each feeding an average.
rank: 10
about: >-
  This is the Siddhi sample as a flow. A window says which readings count, and a Relation Aggregate reports a room's
  average whenever one of its readings enters or leaves. The time column of events.csv drives the clock.
steps:
  - say: A reading gives its room's average at once. It also starts the first one-minute batch.
    stream: TempStream
    row: [11, 1, 20]
    expect: {AvgRoomTempStream: ["1, 20"], AvgTempFromStartStream: ["1, 20"]}
  - {say: Half a minute goes by., advance: 30 sec}
  - say: The average from the start has no groups, so it mixes the rooms.
    stream: TempStream
    row: [21, 2, 26]
    expect: {AvgRoomTempStream: ["2, 26"], AvgTempFromStartStream: ["2, 23"]}
  - stream: TempStream
    row: [12, 1, 23]
    expect: {AvgRoomTempStream: ["1, 21.5"], AvgTempFromStartStream: ["1, 23"]}
  - say: The first reading expires, and the batch closes with a row for each room.
    advance: 30 sec
    expect: {AvgRoomTempStream: ["1, 23"], AvgRoomTempPerMinStream: ["1, 21.5", "2, 26"]}
  - say: When a room's last reading expires, its average is null.
    advance: 30 sec
    expect: {AvgRoomTempStream: ["2, null", "1, null"]}
