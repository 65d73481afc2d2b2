dialect: siddhi
about: "steps without names are known by their streams"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream A (x int);
  define stream B (y int);
  from every A -> B[y > A.x] select * insert into Out;
events:
  - {at: 1, stream: A, row: [5]}
  - {at: 2, stream: B, row: [3]}
  - {at: 3, stream: B, row: [7]}
expect:
  Out:
    - {after: 3, row: [5, 7]}
