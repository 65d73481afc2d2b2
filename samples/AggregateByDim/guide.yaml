title: Two dimensions
blurb: Average each stock's price over five trades or one minute, whichever ends first.
rank: 1
about: >-
  Aggregate2Dimensions closes a window after five trades (CountDim) or at the end of a minute (TimeDim).
  Neither dimension restarts the other.
steps:
  - say: The first trade opens a window.
    stream: TradesIn
    row: [1, AMAT, 20, 1]
  - {stream: TradesIn, row: [2, AMAT, 21, 11]}
  - {stream: TradesIn, row: [3, AMAT, 22, 21]}
  - {stream: TradesIn, row: [4, AMAT, 23, 31]}
  - say: The fifth trade fills CountDim, and the window closes.
    stream: TradesIn
    row: [5, AMAT, 24, 41]
    expect: {AvgPricePSOut: ["AMAT, 5, 22, 0, 60, 1, 5"]}
  - say: A new window opens, in the second minute.
    stream: TradesIn
    row: [6, AMAT, 25, 61]
  - {stream: TradesIn, row: [7, AMAT, 26, 119]}
  - say: Time has passed 120, so TimeDim closes the window with two trades. This one joins the next.
    stream: TradesIn
    row: [8, AMAT, 27, 121]
    expect: {AvgPricePSOut: ["AMAT, 2, 25.5, 60, 120, 6, 7"]}
  - {stream: TradesIn, row: [9, AMAT, 28, 150]}
  - say: The tenth trade fills CountDim again. Trades 6 and 7 have already left, so three remain.
    stream: TradesIn
    row: [10, AMAT, 29, 151]
    expect: {AvgPricePSOut: ["AMAT, 3, 28, 120, 180, 8, 10"]}
