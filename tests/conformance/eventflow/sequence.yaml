dialect: flow
about: numbers start at 1 and go last, and serve as a table's key
oracle: StreamBase documentation
app: |
  format: 1
  nodes:
    Orders: {type: input, schema: {name: string, productNum: long, quantity: int, price: double}}
    OrderChanges: {type: input, schema: {orderID: long, name: string, productNum: long, quantity: int, price: double}}
    OrdersTable:
      type: table
      schema: {orderID: long, name: string, productNum: long, quantity: int, price: double}
      primary_key: [orderID]
      ordered: true
    Numbered: {type: sequence, from: Orders, field: orderID, update: orderID + 1}
    Add: {type: query, from: Numbered, table: OrdersTable, operation: insert, if_exists: overwrite}
    Update:
      type: query
      from: OrderChanges
      table: OrdersTable
      operation: update
      where: current.orderID == input.orderID
      changes:
        name: coalesce(input.name, old.name)
        productNum: coalesce(input.productNum, old.productNum)
        quantity: coalesce(input.quantity, old.quantity)
        price: coalesce(input.price, old.price)
      keep: [orderID]
      fields:
        old_name: old.name
        old_productNum: old.productNum
        old_quantity: old.quantity
        old_price: old.price
        name: new.name
        productNum: new.productNum
        quantity: new.quantity
        price: new.price
    Both: {type: union, from: [Add, Update]}
    OutputOrders: {type: output, from: Both}
events:
  - {stream: Orders, row: [G Washington, 12345678, 1200, 4.3]}
  - {stream: OrderChanges, row: [1, null, null, 1350, null]}
  - {stream: Orders, row: [G Washington, 23456789, 900, 12.5]}
  - {stream: OrderChanges, row: [2, null, 98765432, 1900, null]}
expect:
  OutputOrders:
    - {after: 1, row: [G Washington, 12345678, 1200, 4.3, 1, null, null, null, null]}
    - {after: 2, row: [G Washington, 12345678, 1350, 4.3, 1, G Washington, 12345678, 1200, 4.3]}
    - {after: 3, row: [G Washington, 23456789, 900, 12.5, 2, null, null, null, null]}
    - {after: 4, row: [G Washington, 98765432, 1900, 12.5, 2, G Washington, 23456789, 900, 12.5]}
