dialect: siddhi
about: "aggregates over a look-up start afresh for each event"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream Put (k string, v int);
  define stream Ask (k string);
  define table T (k string, v int);
  from Put insert into T;
  from Ask join T on Ask.k == T.k select Ask.k, count() as n, sum(T.v) as total insert into Out;
events:
  - {at: 1, stream: Put, row: [a, 1]}
  - {at: 2, stream: Put, row: [a, 2]}
  - {at: 3, stream: Put, row: [b, 5]}
  - {at: 4, stream: Ask, row: [a]}
  - {at: 5, stream: Ask, row: [a]}
  - {at: 6, stream: Ask, row: [b]}
  - {at: 7, stream: Ask, row: [c]}
expect:
  Out:
    - {after: 4, row: [a, 2, 3]}
    - {after: 5, row: [a, 2, 3]}
    - {after: 6, row: [b, 1, 5]}
