dialect: siddhi
about: "a run is reported once, from its first event"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream S (v int);
  from every e1=S, e2=S[e1.v <= v]+, e3=S[e2[last].v > v]
  select e1.v as low, e2[last].v as peak insert into Out;
events:
  - {at: 1, stream: S, row: [1]}
  - {at: 2, stream: S, row: [2]}
  - {at: 3, stream: S, row: [3]}
  - {at: 4, stream: S, row: [2]}
  - {at: 5, stream: S, row: [5]}
  - {at: 6, stream: S, row: [4]}
expect:
  Out:
    - {after: 4, row: [1, 3]}
    - {after: 6, row: [2, 5]}
