title: One module, used twice
blurb: Two Module nodes run the same flow file, each with its own parameter and its own state.
rank: 31
about: >-
  Double-click Fast or Slow to open Smoother, which averages the last ${TUPLES} prices. Slow sets that to 4.
steps:
  - {stream: PricesIn, row: ["10"]}
  - {say: Fast has two prices., stream: PricesIn, row: ["12"], expect: {FastOut: ["11"]}}
  - {stream: PricesIn, row: ["14"], expect: {FastOut: ["13"]}}
  - {say: Now Slow has four., stream: PricesIn, row: ["20"], expect: {FastOut: ["17"], SlowOut: ["14"]}}
