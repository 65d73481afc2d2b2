"""StreamBase's own files, which are drawings rather than texts to edit."""

from headrace.languages.language import Language
from headrace.languages.sbapp.translation import translate

LANGUAGE = Language("StreamBase", ".sbapp", frozenset(), translate, lambda _, __: (), imported=True)
