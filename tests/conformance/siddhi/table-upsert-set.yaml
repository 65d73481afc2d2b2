dialect: siddhi
about: "set applies to a row that is there, and a new row is the query's output"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream Put (k string, v int);
  define stream Ask (k string);
  @primaryKey('k') @index('v')
  define table T (k string, v int);
  from Put update or insert into T set T.v = T.v + v on T.k == k;
  from Ask join T on T.v > 2 select T.k, T.v insert into Out;
events:
  - {at: 1, stream: Put, row: [a, 2]}
  - {at: 2, stream: Put, row: [b, 1]}
  - {at: 3, stream: Ask, row: [x]}
  - {at: 4, stream: Put, row: [a, 3]}
  - {at: 5, stream: Ask, row: [x]}
expect:
  Out:
    - {after: 5, row: [a, 5]}
