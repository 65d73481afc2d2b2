title: Hot spells
blurb: A predicate dimension reports each oven's spell above 200 degrees once it has cooled.
rank: 5
about: >-
  A window lasts until its close condition is true, however many readings that takes.
  The filter drops the windows that held no hot reading.
steps:
  - say: A cool reading opens a window and closes it at once. The filter drops the result.
    stream: ReadingsIn
    row: [north, 180]
  - say: A hot reading leaves its window open.
    stream: ReadingsIn
    row: [north, 215]
  - {stream: ReadingsIn, row: [south, 205]}
  - {stream: ReadingsIn, row: [north, 240]}
  - say: The north oven cools, which ends its spell.
    stream: ReadingsIn
    row: [north, 190]
    expect: {Overheated: ["north, 2, 240"]}
  - say: The south oven's spell ends separately.
    stream: ReadingsIn
    row: [south, 170]
    expect: {Overheated: ["south, 1, 205"]}
