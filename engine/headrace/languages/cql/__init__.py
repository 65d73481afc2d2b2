"""CQL, the continuous query language of Stanford's STREAM."""

from headrace.languages.cql.grammar import KEYWORDS
from headrace.languages.cql.registering import REGISTERING
from headrace.languages.cql.suggestions import UNITS, suggest
from headrace.languages.cql.translation import translate
from headrace.languages.cql.types import TYPES
from headrace.languages.language import Language

_TEMPLATE = """\
REGISTER STREAM Readings (sensor CHAR(20), value FLOAT);

REGISTER QUERY Averages AS
  SELECT sensor, AVG(value) AS mean
  FROM Readings [RANGE 1 MINUTE]
  GROUP BY sensor;
"""
_WORDS = KEYWORDS | {word.lower() for word in (*TYPES, *UNITS, *(unit[:-1] for unit in UNITS))}

LANGUAGE = Language("CQL", ".cql", _WORDS, translate, suggest, _TEMPLATE, registering=REGISTERING)
