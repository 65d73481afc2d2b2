REGISTER STREAM R (name CHAR(20), value INTEGER);
REGISTER STREAM S (name CHAR(20), value INTEGER);

-- A pair stays while both of its rows are
-- among the last 20 of their streams.
REGISTER QUERY Matches AS
  SELECT *
  FROM R [ROWS 20], S [ROWS 20]
  WHERE R.name = S.name AND R.value = S.value;
