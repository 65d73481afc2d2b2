format: 1
feeds:
  Positions:
    file: Positions.csv
