title: Fuel by distance
blurb: A field dimension totals the fuel used in each 100 km, and waits a little for late readings.
rank: 3
about: >-
  Any field that rises can bound a window. Here it is the odometer, and closing is held back by 10 km
  for readings that arrive out of order.
steps:
  - say: Windows start at multiples of 100, whatever the first reading is.
    stream: TripsIn
    row: [20, 1.5]
  - {stream: TripsIn, row: [70, 3]}
  - say: This is past 100, but within the allowed lateness, so the first window stays open.
    stream: TripsIn
    row: [105, 2]
  - say: A late reading still counts.
    stream: TripsIn
    row: [95, 1.5]
  - say: Past 110, the first window closes.
    stream: TripsIn
    row: [160, 3.5]
    expect: {FuelUsed: ["0, 100, 6"]}
  - say: Ending the input closes the last window.
    end: true
    expect: {FuelUsed: ["100, 200, 5.5"]}
