dialect: siddhi
about: "a table is shared by all keys"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream Put (k string, v int);
  define stream Ask (k string);
  define table T (k string, v int);
  from Put insert into T;
  partition with (k of Ask)
  begin
    from Ask join T on Ask.k != T.k select Ask.k, count() as n insert into Out;
  end;
events:
  - {at: 1, stream: Put, row: [a, 1]}
  - {at: 2, stream: Put, row: [b, 2]}
  - {at: 3, stream: Ask, row: [a]}
  - {at: 4, stream: Ask, row: [c]}
  - {at: 5, stream: Ask, row: [a]}
expect:
  Out:
    - {after: 3, row: [a, 1]}
    - {after: 4, row: [c, 2]}
    - {after: 5, row: [a, 1]}
