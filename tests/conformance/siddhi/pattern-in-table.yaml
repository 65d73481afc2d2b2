dialect: siddhi
about: "a step's filter can look a table up"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream Put (k string, v int);
  define stream Ask (k string);
  define table T (k string, v int);
  from Put insert into T;
  from every e1=Ask[(T.k == k) in T] -> e2=Ask[k != e1.k]
  select e1.k as known, e2.k as other insert into Out;
events:
  - {at: 1, stream: Ask, row: [a]}
  - {at: 2, stream: Put, row: [a, 1]}
  - {at: 3, stream: Ask, row: [b]}
  - {at: 4, stream: Ask, row: [a]}
  - {at: 5, stream: Ask, row: [c]}
expect:
  Out:
    - {after: 5, row: [a, c]}
