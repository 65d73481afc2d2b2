title: Room temperatures in Siddhi
blurb: Three Siddhi queries average temperatures over a sliding minute, minute by minute, and from the start.
rank: 9
about: >-
  Change the text, and the diagram follows. Convert to Flow turns it into operators that you can rearrange.
  The feed, events.csv, holds three minutes of readings, and its time column drives the clock.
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
