dialect: siddhi
about: "each key waits out its own absence"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream S (k string, v int);
  partition with (k of S)
  begin
    from every e1=S -> not S for 5 sec select e1.k, e1.v, count() as n insert into Out;
  end;
events:
  - {at: 1, stream: S, row: [a, 1]}
  - {at: 2, stream: S, row: [b, 2]}
  - {at: 4, stream: S, row: [a, 3]}
  - {at: 7}
  - {at: 9}
  - {at: 10, stream: S, row: [b, 4]}
  - {at: 15}
expect:
  Out:
    - {after: 4, row: [b, 2, 1]}
    - {after: 5, row: [a, 3, 1]}
    - {after: 7, row: [b, 4, 2]}
