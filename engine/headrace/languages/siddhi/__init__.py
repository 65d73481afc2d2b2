"""Siddhi, the query language of WSO2's stream processors."""

from headrace.languages.language import Language
from headrace.languages.siddhi.suggestions import KEYWORDS, suggest
from headrace.languages.siddhi.translation import translate
from headrace.languages.siddhi.types import TYPES

_TEMPLATE = """\
define stream Readings (sensor string, value double);

from Readings#window.time(1 min)
select sensor, avg(value) as mean
group by sensor
insert into Averages;
"""

LANGUAGE = Language("Siddhi", ".siddhi", KEYWORDS | TYPES.keys(), translate, suggest, _TEMPLATE)
