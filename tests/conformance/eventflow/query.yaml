dialect: flow
about: reads by key and by range, an update and a delete on one table
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    SymbolStream:
      type: input
      schema: {Symbol: string}
    PriceStream:
      type: input
      schema: {MaxPrice: double, MinPrice: double}
    PriceColorStream:
      type: input
      schema: {MaxPrice: double, Color: string}
    UpdatePriceStream:
      type: input
      schema: {Symbol: string, Price: double}
    DeleteSymbolStream:
      type: input
      schema: {Symbol: string}
    Nasdaq100Table:
      type: table
      schema: {Name: string, Symbol: string, Price: double, Color: string}
      primary_key: [Symbol]
      rows:
      - ['Activision Blizzard, Inc', ATVI, 12.71, red]
      - [Adobe Systems Incorporated, ADBE, 28.43, yellow]
      - ['Applied Materials, Inc.', AMAT, 12.73, red]
      - [Dell Inc., DELL, 15.35, yellow]
      - [Flextronics International Ltd., FLEX, 6.34, blue]
      - [Intel Corporation, INTC, 24.85, blue]
      - [Liberty Interactive Corporation, LINTA, 15.84, blue]
      - [Marvell Technology Group Ltd., MRVL, 14.92, blue]
      - ['Micron Technology, Inc.', MU, 5.43, red]
      - [News Corporation, NWSA, 17.17, blue]
      - [NVIDIA Corporation, NVDA, 14.98, yellow]
      - [Qiagen N.V., QGEN, 14.52, yellow]
      - [Seagate Technology., STX, 17.94, red]
      - [Sirius XM Radio Inc., SIRI, 1.7, red]
      - ['Staples, Inc.', SPLS, 15.43, yellow]
      - [Symantec Corporation, SYMC, 17.12, yellow]
      - [Warner Chilcott plc, WCRX, 17.24, blue]
      - [Yahoo! Inc., YHOO, 16.27, red]
      ordered: true
      indexes:
      - [Price, Color]
    UpCase:
      type: map
      from: SymbolStream
      fields: {Symbol: upper(Symbol)}
    ReadNasdaq100Table:
      type: query
      from: UpCase
      table: Nasdaq100Table
      operation: read
      where: current.Symbol == input.Symbol
      no_match: fallback
      fallback: {Symbol: input.Symbol}
      fields: {Name: current.Name, Symbol: current.Symbol, Price: current.Price, Color: current.Color}
      keep: none
    QueryPrice:
      type: query
      from: PriceStream
      table: Nasdaq100Table
      operation: read
      where: current.Price > input.MinPrice && current.Price <= input.MaxPrice
      order_by: [current.Price, current.Color]
      no_match: nulls
      fields: {Name: current.Name, Symbol: current.Symbol, Price: current.Price, Color: current.Color}
      descending: true
    QueryPriceColor:
      type: query
      from: PriceColorStream
      table: Nasdaq100Table
      operation: read
      where: current.Price <= input.MaxPrice && current.Color == input.Color
      order_by: [current.Price, current.Color]
      no_match: fallback
      fallback: {Color: input.Color}
      fields: {Name: current.Name, Symbol: current.Symbol, Price: current.Price}
    UpCaseAlso:
      type: map
      from: UpdatePriceStream
      fields: {Symbol: upper(Symbol)}
    UpdatePriceQuery:
      type: query
      from: UpCaseAlso
      table: Nasdaq100Table
      operation: update
      fields: {Name: new.Name, Symbol: new.Symbol, Price: new.Price, Color: new.Color}
      keep: none
      where: current.Symbol == input.Symbol
      changes: {Price: input.Price}
    DeleteSymbolQuery:
      type: query
      from: DeleteSymbolStream
      table: Nasdaq100Table
      operation: delete
      where: current.Symbol == input.Symbol
      no_match: nulls
      fields: {Name: old.Name, Symbol: old.Symbol, Price: old.Price, Color: old.Color}
      keep: none
    SymbolOutputStream: {type: output, from: ReadNasdaq100Table}
    PriceQueryOutput: {type: output, from: QueryPrice}
    PriceColorQueryOutput: {type: output, from: QueryPriceColor}
    UpdatePriceOutput: {type: output, from: UpdatePriceQuery}
    DeleteSymbolOutput: {type: output, from: DeleteSymbolQuery}
events:
  - {stream: SymbolStream, row: [INTC]}
  - {stream: SymbolStream, row: [GE]}
  - {stream: PriceStream, row: [15.0, 10.0]}
  - {stream: PriceColorStream, row: [17.0, blue]}
  - {stream: SymbolStream, row: [ADBE]}
  - {stream: UpdatePriceStream, row: [ADBE, 32.75]}
  - {stream: DeleteSymbolStream, row: [ADBE]}
  - {stream: SymbolStream, row: [ADBE]}
expect:
  SymbolOutputStream:
    - {after: 1, row: [Intel Corporation, INTC, 24.85, blue]}
    - {after: 2, row: [null, GE, null, null]}
    - {after: 5, row: [Adobe Systems Incorporated, ADBE, 28.43, yellow]}
    - {after: 8, row: [null, ADBE, null, null]}
  PriceQueryOutput:
    - {after: 3, row: [15.0, 10.0, NVIDIA Corporation, NVDA, 14.98, yellow]}
    - {after: 3, row: [15.0, 10.0, Marvell Technology Group Ltd., MRVL, 14.92, blue]}
    - {after: 3, row: [15.0, 10.0, Qiagen N.V., QGEN, 14.52, yellow]}
    - {after: 3, row: [15.0, 10.0, 'Applied Materials, Inc.', AMAT, 12.73, red]}
    - {after: 3, row: [15.0, 10.0, 'Activision Blizzard, Inc', ATVI, 12.71, red]}
  PriceColorQueryOutput:
    - {after: 4, row: [17.0, blue, Flextronics International Ltd., FLEX, 6.34]}
    - {after: 4, row: [17.0, blue, Marvell Technology Group Ltd., MRVL, 14.92]}
    - {after: 4, row: [17.0, blue, Liberty Interactive Corporation, LINTA, 15.84]}
  UpdatePriceOutput:
    - {after: 6, row: [Adobe Systems Incorporated, ADBE, 32.75, yellow]}
  DeleteSymbolOutput:
    - {after: 7, row: [Adobe Systems Incorporated, ADBE, 32.75, yellow]}
