dialect: siddhi
about: "a table can follow a window"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream Put (k string, v int);
  define stream Ask (k string);
  define table T (k string, v int);
  from Put insert into T;
  from Put#window.time(5 sec) delete T for expired events on T.k == k and T.v == v;
  from Ask join T select T.k, T.v insert into Out;
events:
  - {at: 1, stream: Put, row: [a, 1]}
  - {at: 3, stream: Put, row: [b, 2]}
  - {at: 4, stream: Ask, row: [x]}
  - {at: 6, stream: Ask, row: [x]}
  - {at: 8, stream: Ask, row: [x]}
expect:
  Out:
    - {after: 3, row: [a, 1]}
    - {after: 3, row: [b, 2]}
    - {after: 4, row: [b, 2]}
