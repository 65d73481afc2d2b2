format: 1
nodes:
  PaymentsIn:
    type: input
    schema:
      time: timestamp
      card: string
      amount: double
    time_field: time
  ProbeThenSpend:
    type: pattern
    from: PaymentsIn
    template: every input1 as probe -> input1 as spend
    conditions:
      probe: amount < 2
      spend: amount > 500
    partition_by: [card]
    within: 10 min
    fields:
      card: card
      probed: probe.amount
      spent: spend.amount
  Alerts:
    type: output
    from: ProbeThenSpend
feeds:
  PaymentsIn:
    file: PaymentsIn.csv
layout:
  PaymentsIn: [0, 0]
  ProbeThenSpend: [256, 0]
  Alerts: [512, 0]
