dialect: siddhi
about: "each row of a batch is a step of its own"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream Put (k string, v int);
  define stream Ask (k string);
  define table T (k string, v int);
  from Put insert into T;
  from Ask#window.lengthBatch(2) join T on Ask.k == T.k select sum(T.v) as total insert into Out;
events:
  - {at: 1, stream: Put, row: [a, 1]}
  - {at: 2, stream: Put, row: [b, 2]}
  - {at: 3, stream: Ask, row: [a]}
  - {at: 4, stream: Ask, row: [b]}
  - {at: 5, stream: Ask, row: [b]}
  - {at: 6, stream: Ask, row: [b]}
expect:
  Out:
    - {after: 4, row: [1]}
    - {after: 4, row: [3]}
    - {after: 6, row: [2]}
    - {after: 6, row: [4]}
