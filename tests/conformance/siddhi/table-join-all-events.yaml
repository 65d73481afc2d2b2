dialect: siddhi
about: "without a window, all events shows each result twice"
oracle: worked out by hand from Siddhi's rules
app: |
  define stream Put (k string, v int);
  define stream Ask (k string);
  define table T (k string, v int);
  from Put insert into T;
  from T as t right outer join Ask on Ask.k == t.k select Ask.k, v insert all events into Out;
events:
  - {at: 1, stream: Put, row: [a, 1]}
  - {at: 2, stream: Ask, row: [a]}
  - {at: 3, stream: Ask, row: [b]}
expect:
  Out:
    - {after: 2, row: [a, 1]}
    - {after: 2, row: [a, 1]}
    - {after: 3, row: [b, null]}
    - {after: 3, row: [b, null]}
