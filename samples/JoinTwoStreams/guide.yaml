title: Join two streams
blurb: A CQL query pairs the last 20 rows of two streams on name and value.
rank: 6
about: >-
  The result is a relation: a pair enters with + and leaves with - when either row leaves its window.
  Change the text, and the diagram follows. Register Query adds another query.
steps:
  - say: The rows of R wait in their window.
    stream: R
    row: [ann, 7]
  - {stream: R, row: [bob, 2]}
  - say: The name matches, but not the value.
    stream: S
    row: [bob, 3]
  - say: This row matches on both.
    stream: S
    row: [ann, 7]
    expect: {Matches: ["+ ann, 7, ann, 7"]}
  - say: Either side may come first.
    stream: R
    row: [bob, 3]
    expect: {Matches: ["+ bob, 3, bob, 3"]}
