title: Silent sensor
blurb: A pattern raises an alert when a sensor has sent nothing for thirty seconds.
rank: 21
about: >-
  Each reading starts a wait for its sensor, and the sensor's next reading calls that wait off.
  If none comes, the clock completes the pattern.
steps:
  - say: Each reading starts a wait of thirty seconds.
    stream: ReadingsIn
    row: ["2026-03-04 09:00:00", boiler, 71.5]
  - {stream: ReadingsIn, row: ["2026-03-04 09:00:05", cellar, 12.0]}
  - say: The boiler reports in time, and its wait starts again.
    stream: ReadingsIn
    row: ["2026-03-04 09:00:20", boiler, 72.0]
  - say: The clock passes 09:00:35 with no word from the cellar.
    stream: ReadingsIn
    row: ["2026-03-04 09:00:40", boiler, 72.5]
    expect: {Silent: ["cellar, 12"]}
  - say: An alert needs no tuple to set it off. Each silence is reported once.
    advance: 2 min
    expect: {Silent: ["boiler, 72.5"]}
