title: Bollinger bands
blurb: Bands two standard deviations about a moving average, and the prices that break out of them.
rank: 34
about: >-
  For each symbol, a window of six prices moves on with every price. Traders usually take twenty:
  change the dimension's size.
steps:
  - say: Nothing comes out until the window is full.
    stream: PricesIn
    row: [AMAT, 19]
  - {stream: PricesIn, row: [AMAT, 21]}
  - {stream: PricesIn, row: [AMAT, 19]}
  - {stream: PricesIn, row: [AMAT, 21]}
  - {stream: PricesIn, row: [AMAT, 19]}
  - say: The mean is 20 and the deviation 1.
    stream: PricesIn
    row: [AMAT, 21]
    expect: {Bands: ["AMAT, 21, 18, 20, 22"]}
  - say: A jump widens the bands, and still lies above them.
    stream: PricesIn
    row: [AMAT, 31]
    expect: {Bands: ["AMAT, 31, 13.75, 22, 30.25"], Breakouts: ["AMAT, 31, 13.75, 22, 30.25"]}
