-- Each car says where it is every 30 seconds.
REGISTER STREAM Positions
  (time INTEGER, car INTEGER, speed INTEGER, feet INTEGER)
  TIME BY time;

-- The road is cut into segments of a mile.
REGISTER VIEW Reports AS
  SELECT car, speed, feet / 5280 AS segment
  FROM Positions;

REGISTER QUERY Congested AS
  SELECT segment, COUNT(DISTINCT car) AS cars
  FROM Reports [RANGE 1 MINUTE]
  GROUP BY segment
  HAVING AVG(speed) < 40;

-- A car pays as it enters a congested segment.
REGISTER VIEW Entries AS
  SELECT ISTREAM(car, segment)
  FROM Reports [PARTITION BY car ROWS 1];

REGISTER QUERY Tolls AS
  SELECT RSTREAM(car, E.segment, 2 * cars * cars AS toll)
  FROM Entries [NOW] AS E, Congested AS C
  WHERE E.segment = C.segment;

-- An accident is two cars stopped at one spot.
REGISTER VIEW Stopped AS
  SELECT car, feet
  FROM Positions [PARTITION BY car ROWS 2]
  GROUP BY car, feet
  HAVING COUNT(*) = 2;

REGISTER QUERY Accidents AS
  SELECT feet, COUNT(*) AS cars
  FROM Stopped
  GROUP BY feet
  HAVING COUNT(*) > 1;
