title: The lines of an order
blurb: Iterate takes a list of tuples apart, and a wildcard spreads each one into fields.
rank: 30
about: >-
  Each order holds a list of lines, typed as JSON. A line is a list of its values, or an object.
steps:
  - say: One tuple comes out for each line.
    stream: OrdersIn
    row: ["1", '[["tea", 2, 3.5], ["jam", 1, 4.25]]']
    expect: {LinesOut: ["1, 1, tea, 2, 3.5, 7", "1, 2, jam, 1, 4.25, 4.25"]}
  - say: The filter skips a line with nothing in it.
    stream: OrdersIn
    row: ["2", '[["oats", 0, 2.5], {"item": "milk", "count": 3, "price": 1.5}]']
    expect: {LinesOut: ["2, 2, milk, 3, 1.5, 4.5"]}
  - {say: An empty list gives nothing., stream: OrdersIn, row: ["3", "[]"]}
