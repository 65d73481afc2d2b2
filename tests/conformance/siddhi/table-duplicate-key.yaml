dialect: siddhi
about: "inserting a duplicate primary key is an error, and keeps the old row"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream Put (k string, v int);
  define stream Ask (k string);
  @primaryKey('k')
  define table T (k string, v int);
  from Put insert into T;
  from Ask join T on Ask.k == T.k select T.k, T.v insert into Out;
events:
  - {at: 1, stream: Put, row: [a, 1]}
  - {at: 2, stream: Put, row: [a, 2]}
  - {at: 3, stream: Ask, row: [a]}
expect:
  Out:
    - {after: 3, row: [a, 1]}
rejected_rows: 1
