dialect: siddhi
about: "a row that leaves a window looks the table up again"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream Put (k string, v int);
  define stream Ask (k string);
  define table T (k string, v int);
  from Put insert into T;
  from Ask#window.length(1) join T on Ask.k == T.k select T.k, T.v insert expired events into Out;
events:
  - {at: 1, stream: Put, row: [a, 1]}
  - {at: 2, stream: Ask, row: [a]}
  - {at: 3, stream: Put, row: [a, 2]}
  - {at: 4, stream: Ask, row: [b]}
expect:
  Out:
    - {after: 4, row: [a, 1]}
    - {after: 4, row: [a, 2]}
