format: 1
feeds:
  TempStream:
    file: events.csv
    time_column: time
