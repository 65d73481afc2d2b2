format: 1
nodes:
  TripsIn:
    type: input
    schema:
      odometer: int
      litres: double
  Per100Km:
    type: aggregate
    from: TripsIn
    dimensions:
      Distance: {type: field, field: odometer, advance: 100, size: 100, lateness: 10}
    fields:
      fromKm: openval("Distance")
      toKm: closeval("Distance")
      litres: sum(litres)
  FuelUsed:
    type: output
    from: Per100Km
feeds:
  TripsIn:
    file: TripsIn.csv
layout:
  TripsIn: [0, 0]
  Per100Km: [256, 0]
  FuelUsed: [512, 0]
