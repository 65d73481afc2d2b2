"""The grammar. A keyword is one only where it can stand, so that a stream may be called `In` or `Left`."""

import re

RESERVED = ("and", "as", "by", "distinct", "except", "from", "group", "register", "select", "union", "where")
_WORDS = (
    "all between case cross else end false full having in inner intersect is join left like not now null on or outer "
    "partition preceding query range relation right rows set slide stream then tick time true unbounded view when"
)
_BEFORE_A_BRACKET = ("any", "cast", "dstream", "exists", "istream", "rstream", "some")
KEYWORDS = frozenset((*RESERVED, *_WORDS.split(), *_BEFORE_A_BRACKET))

_RULES = r"""
?statement: _REGISTER (STREAM | RELATION) NAME "(" column ("," column)* ")" clock -> input
          | _REGISTER (QUERY | VIEW) NAME names _AS query -> named
          | _SET _TICK amount -> tick
          | query -> unnamed
column: NAME type
type: NAME ["(" NUMBER ")"]
clock: [_TIME _BY NAME]
names: ("(" NAME ("," NAME)* ")")?

?query: common | query (UNION | EXCEPT) [ALL | DISTINCT] common -> combined
?common: part | common INTERSECT [ALL | DISTINCT] part -> combined
?part: NAME -> word | select | streamed | "(" query ")"
streamed: (ISTREAM | DSTREAM | RSTREAM) "(" query ")"
select: SELECT [DISTINCT] items _FROM sources [_WHERE expression] [_GROUP _BY list] [_HAVING expression]
?items: plain_items | (ISTREAM | DSTREAM | RSTREAM) "(" [DISTINCT] plain_items ")" -> streamed_items
plain_items: item ("," item)* -> list
item: expression [alias] | star
star: [NAME "."] STAR
?alias: _AS? NAME
?sources: joined | sources COMMA joined -> crossed
?joined: mention
       | joined CROSS _JOIN mention -> crossed
       | joined [INNER | (LEFT | RIGHT | FULL) _OUTER?] JOIN mention _ON expression -> joined
mention: source [window] [alias]
?source: NAME -> word | streamed | "(" query ")"
window: OPEN [_PARTITION _BY list] (ROWS | RANGE) (amount | UNBOUNDED) _PRECEDING? [_SLIDE amount] "]"
      | OPEN _NOW "]" -> now
amount: NUMBER [NAME]

list: expression ("," expression)*
?expression: both | expression OR both -> binary
?both: negation | both AND negation -> binary
?negation: test | NOT negation -> unary
?test: sum | sum COMPARISON sum -> binary
     | sum COMPARISON (ANY | SOME | EVERY) "(" query ")" -> quantified
     | sum IS [NOT] NULL -> is_null
     | sum [NOT] BETWEEN sum AND sum -> between
     | sum [NOT] LIKE TEXT -> like
     | sum [NOT] IN "(" (list | select_query) ")" -> among
     | EXISTS "(" query ")" -> exists
?select_query: select_common | select_query (UNION | EXCEPT) [ALL | DISTINCT] common -> combined
?select_common: select | select_common INTERSECT [ALL | DISTINCT] part -> combined
?sum: product | sum (SIGN | BARS) product -> binary
?product: signed | product (STAR | DIVIDE) signed -> binary
?signed: atom | SIGN signed -> unary
?atom: (NUMBER | TRUE | FALSE | NULL) -> constant | TEXT -> text
     | NAME ["." NAME] -> reference
     | NAME "(" [DISTINCT] [list | STAR] ")" -> call
     | CAST "(" expression _AS type ")" -> cast
     | CASE [expression] branches [_ELSE expression] _END -> case
     | "(" expression ")" | "(" select_query ")" -> scalar
branches: (_WHEN expression _THEN expression)+ -> list

OPEN: "["
COMMA: ","
STAR: "*"
SIGN: "+" | "-"
BARS: "||"
DIVIDE: "/" | "%"
COMPARISON: "<=" | ">=" | "<>" | "!=" | "=" | "<" | ">"
EVERY.2: /all(?=\s*\()/i
NUMBER: /(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?/
TEXT: /"(?:[^"\n]|"")*"|'(?:[^'\n]|'')*'/
COMMENT.3: /--[^\n]*|\/\*.*?\*\//s
%ignore /\s+/
%ignore COMMENT
"""


def _keyword(terminal: str) -> str:
    word = terminal.lstrip("_").lower()
    after = r"(?=\s*\()" if word in _BEFORE_A_BRACKET else r"\b(?!\.[^\d])"
    return f"{terminal}.2: /(?ai:{word}){after}/"  # or else a dotless i would match too


_KEYWORD_TERMINALS = sorted(
    {name for name in re.findall(r"\b_?[A-Z]+\b", _RULES) if name.lstrip("_").lower() in KEYWORDS}
)
GRAMMAR = "\n".join(
    [_RULES, rf"NAME: /(?!(?ai:{'|'.join(RESERVED)})\b)[^\W\d]\w*/", *map(_keyword, _KEYWORD_TERMINALS)]
)
