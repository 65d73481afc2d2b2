dialect: siddhi
about: "a count that is the last step fires at its least"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream A (v int);
  define stream B (v int);
  define stream C (v int);
  from every e1=A -> e2=B[v > e1.v]<2:4>
  select e1.v as a, e2[0].v as b0, e2[last].v as bLast insert into Out;
events:
  - {at: 1, stream: A, row: [5]}
  - {at: 2, stream: B, row: [6]}
  - {at: 3, stream: B, row: [1]}
  - {at: 4, stream: B, row: [7]}
  - {at: 5, stream: B, row: [8]}
expect:
  Out:
    - {after: 4, row: [5, 6, 7]}
