title: Moving average
blurb: A tuple dimension keeps the average of each stock's last three trades.
rank: 2
about: A window opens with every trade and closes once it holds three, so windows overlap. Each symbol is counted apart.
steps:
  - say: Nothing comes out until a window is full.
    stream: TradesIn
    row: [OAK, 10]
  - {stream: TradesIn, row: [OAK, 12]}
  - say: Another symbol has windows of its own.
    stream: TradesIn
    row: [ELM, 50]
  - say: OAK's third trade fills its first window.
    stream: TradesIn
    row: [OAK, 14]
    expect: {MovingAverage: ["OAK, 12, 14"]}
  - say: From now on, every OAK trade closes one.
    stream: TradesIn
    row: [OAK, 19]
    expect: {MovingAverage: ["OAK, 15, 19"]}
  - {stream: TradesIn, row: [ELM, 56]}
  - say: ELM reaches three trades too.
    stream: TradesIn
    row: [ELM, 53]
    expect: {MovingAverage: ["ELM, 53, 56"]}
