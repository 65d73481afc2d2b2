dialect: siddhi
about: "without every, a time-out ends the pattern for good"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream A (v int);
  define stream B (v int);
  define stream C (v int);
  from e1=A -> e2=B within 5 sec
  select e1.v as a, e2.v as b insert into Out;
events:
  - {at: 1, stream: A, row: [1]}
  - {at: 7, stream: B, row: [2]}
  - {at: 8, stream: A, row: [3]}
  - {at: 9, stream: B, row: [4]}
expect:
  Out: []
