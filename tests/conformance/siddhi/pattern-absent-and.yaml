dialect: siddhi
about: "a B before the C ends the attempt"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream A (v int);
  define stream B (v int);
  define stream C (v int);
  from every e1=A -> not B and e3=C
  select e1.v as a, e3.v as c insert into Out;
events:
  - {at: 1, stream: A, row: [1]}
  - {at: 2, stream: B, row: [2]}
  - {at: 3, stream: C, row: [3]}
  - {at: 4, stream: A, row: [4]}
  - {at: 5, stream: C, row: [5]}
expect:
  Out:
    - {after: 5, row: [4, 5]}
