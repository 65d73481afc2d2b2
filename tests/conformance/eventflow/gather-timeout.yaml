dialect: flow
about: a key that times out comes out with its missing side all null
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    SimpleBuySellMatch: {type: input, schema: {Type: string, Symbol: string}}
    Side: {type: filter, from: SimpleBuySellMatch, predicates: [Type == "Buy", Type == "Sell"]}
    Both:
      type: gather
      from: ["Side:1", "Side:2"]
      key: Symbol
      timeout: 10
      fields:
        MatchedSymbol: >-
          if !isnull(input1.Symbol) && !isnull(input2.Symbol) then input1.Symbol
          else "<No Match: " + coalesce(input1.Symbol, "null") + "," + coalesce(input2.Symbol, "null") + ">"
    Matches: {type: output, from: Both}
events:
  - {at: 0, stream: SimpleBuySellMatch, row: [Buy, intc]}
  - {at: 1, stream: SimpleBuySellMatch, row: [Sell, intc]}
  - {at: 2, stream: SimpleBuySellMatch, row: [Buy, intc]}
  - {at: 11.999}
  - {at: 12}
  - {at: 13}
expect:
  Matches:
    - {after: 2, row: [intc]}
    - {after: 5, row: ['<No Match: intc,null>']}
