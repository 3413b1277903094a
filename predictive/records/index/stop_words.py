"""The English function words that `predictive search` and the site's search drop from a query.

Negations such as "no", "not" and "without" are absent, because they distinguish claims.
"""

_QUESTION_WORDS = """
    am are aren't can can't could couldn't did didn't do does doesn't don't had has hasn't have
    haven't how is isn't might must shall should shouldn't was wasn't were weren't what when where
    which who whom whose why will won't would wouldn't
"""
_OTHER_WORDS = """
    a about actually all also an and any anybody anyone anything as at be because been being both
    but by doing each either else ever for from get gets got having he her here him his i i'd i'm
    i've if in into it its itself just many may me much my of on once onto or our ours please really
    she since so some somebody someone something such than that the their theirs them themselves
    then there these they they're this those though thus to too upon us very via we we're we've
    whether while with yet you you're your
"""

QUESTION_WORDS = frozenset(_QUESTION_WORDS.split())
"""A query that starts with one of these stop words is a question."""
STOP_WORDS = QUESTION_WORDS.union(_OTHER_WORDS.split())
