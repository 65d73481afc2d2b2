dialect: flow
about: two streams are joined within a distance, and a match is not consumed
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    ReutersIn: {type: input, schema: {Symbol_R: string, PricePS_R: double, Time_R: int}}
    ComstockIn: {type: input, schema: {Symbol_C: string, PricePS_C: double, Time_C: int}}
    Apart:
      type: join
      from: [ReutersIn, ComstockIn]
      predicate: Symbol_R == Symbol_C && abs(PricePS_R - PricePS_C) >= 1.0
      by: values
      first_field: Time_R
      first_size: 60
      second_field: Time_C
      fields: {DeltaPricePS: PricePS_R - PricePS_C, PricePS_R: PricePS_R, PricePS_C: PricePS_C, Time_R: Time_R}
    JoinOut: {type: output, from: Apart}
events:
  - {stream: ReutersIn, row: [intc, 23.0, 10]}
  - {stream: ComstockIn, row: [intc, 23.5, 20]}
  - {stream: ReutersIn, row: [intc, 24.5, 30]}
  - {stream: ComstockIn, row: [amat, 34.5, 40]}
  - {stream: ComstockIn, row: [intc, 26.5, 50]}
  - {stream: ReutersIn, row: [amat, 32.5, 60]}
  - {stream: ComstockIn, row: [intc, 27.5, 100]}
expect:
  JoinOut:
    - {after: 3, row: [1.0, 24.5, 23.5, 30]}
    - {after: 5, row: [-3.5, 23.0, 26.5, 10]}
    - {after: 5, row: [-2.0, 24.5, 26.5, 30]}
    - {after: 6, row: [-2.0, 32.5, 34.5, 60]}
