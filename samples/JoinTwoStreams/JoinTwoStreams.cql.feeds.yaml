format: 1
feeds:
  R:
    file: R.csv
  S:
    file: S.csv
