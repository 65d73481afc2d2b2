dialect: siddhi
about: "a group under every reopens after a match or a time-out"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream A (v int);
  define stream B (v int);
  define stream C (v int);
  from every (e1=A -> e2=B) within 5 sec
  select e1.v as a, e2.v as b insert into Out;
events:
  - {at: 1, stream: A, row: [1]}
  - {at: 2, stream: A, row: [2]}
  - {at: 3, stream: B, row: [3]}
  - {at: 4, stream: A, row: [4]}
  - {at: 10, stream: A, row: [5]}
  - {at: 11, stream: B, row: [6]}
  - {at: 12, stream: B, row: [7]}
expect:
  Out:
    - {after: 3, row: [1, 3]}
    - {after: 6, row: [5, 6]}
