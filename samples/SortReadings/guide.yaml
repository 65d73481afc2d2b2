title: Sort and number
blurb: A BSort puts slightly disordered readings in order, and a Sequence numbers them.
rank: 31
about: >-
  The BSort holds two readings back. When a third comes, the earliest of the three leaves.
  That mends any reading which is overtaken by at most two others.
steps:
  - say: The first two readings fill the buffer.
    stream: ReadingsIn
    row: [20, 7.5]
  - {stream: ReadingsIn, row: [30, 7.25]}
  - say: This one was taken first, so it leaves first.
    stream: ReadingsIn
    row: [10, 7]
    expect: {InOrder: ["10, 7, 1"]}
  - {stream: ReadingsIn, row: [25, 8], expect: {InOrder: ["20, 7.5, 2"]}}
  - say: Ending the input releases what is held.
    end: true
    expect: {InOrder: ["25, 8, 3", "30, 7.25, 4"]}
