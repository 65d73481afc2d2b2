dialect: siddhi
about: "in can be selected, and can filter what a window emits"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream Put (k string, v int);
  define stream Ask (k string);
  define table T (k string, v int);
  from Put insert into T;
  from Ask#window.length(2)[(T.k == k) in T] select count() as n, (T.v > 1) in T as big insert into Out;
events:
  - {at: 1, stream: Put, row: [a, 1]}
  - {at: 2, stream: Ask, row: [a]}
  - {at: 3, stream: Ask, row: [b]}
  - {at: 4, stream: Put, row: [c, 2]}
  - {at: 5, stream: Ask, row: [c]}
expect:
  Out:
    - {after: 2, row: [1, false]}
    - {after: 5, row: [1, true]}
