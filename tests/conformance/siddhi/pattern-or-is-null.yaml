dialect: siddhi
about: "or leaves the other step null, which `is null` can ask"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream A (v int);
  define stream B (v int);
  define stream C (v int);
  from every e1=A -> e2=B or e3=C
  select e1.v as a, e2.v as b, e3.v as c, e2 is null as noB insert into Out;
events:
  - {at: 1, stream: A, row: [1]}
  - {at: 2, stream: C, row: [2]}
  - {at: 3, stream: B, row: [3]}
  - {at: 4, stream: A, row: [4]}
  - {at: 5, stream: B, row: [5]}
expect:
  Out:
    - {after: 2, row: [1, null, 2, true]}
    - {after: 5, row: [4, 5, null, false]}
