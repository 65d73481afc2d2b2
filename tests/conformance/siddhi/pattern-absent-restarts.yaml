dialect: siddhi
about: "a leading absence begins again when its event comes"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream A (v int);
  define stream B (v int);
  define stream C (v int);
  from not A for 5 sec -> e2=B
  select e2.v as b insert into Out;
events:
  - {at: 3, stream: A, row: [1]}
  - {at: 7, stream: B, row: [2]}
  - {at: 8, stream: B, row: [3]}
expect:
  Out:
    - {after: 3, row: [3]}
