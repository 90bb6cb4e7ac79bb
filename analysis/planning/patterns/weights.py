"""A pattern is its weight and its name.

A few pages cannot show every pattern, so the weights say what to show first: what often fails an
accessibility check, how a page is built and whatever is irregular, then which elements it uses,
and last its formatting.
"""

from enum import Enum

Pattern = tuple[int, str]

FORM = 64  # a form, known by the names of its fields
MISNESTED = 64  # a missing or stray end tag, a block inside running text
STRUCTURE = 32  # what lists, tables and the head hold
OUTLINE = 32  # a step down from one heading level to another
IRREGULAR = 24  # values, characters, a table's rows, ids and references to them
SPELLING = 8  # doctypes, quotes, comments, character references
ELEMENT = 8
PURPOSE = 8  # roles, types and ARIA states, and which attributes name an element
SELECTOR = 4
LAYOUT = 2  # a block inside a block, an empty element
ATTRIBUTE = 2
DETAIL = 1  # formatting inside text, order, regions, classes, kinds of value


class Risk(Enum):
    """Markup that often fails an accessibility check: its weight, and its name in plain words.

    A risk is a new pattern on each tag, first class and parent, since each has its own cause.
    """

    NO_ALT = 48, "an image without alt text"
    NO_LINK_TEXT = 48, "a link without text"
    NO_BUTTON_TEXT = 48, "a button without text"
    EMPTY_HEADING = 48, "an empty heading"
    EMPTY_HEADER = 48, "an empty table header"
    UNTITLED_FRAME = 48, "embedded content without a title"
    SKIPPED_HEADING = 48, "a skipped heading level"
    BROKEN_LIST = 48, "a list with the wrong children"
    STRAY_ITEM = 48, "a list item outside a list"
    TAB_ORDER = 48, "a tab order of its own"
    PALE_TEXT = 48, "pale text"
    MISSING_PART = 48, "no title, language, main heading or main landmark"
    OUTSIDE_LANDMARKS = 32, "content outside landmarks"
    FIELD = 8, "a form field"
    LANDMARK = 8, "a landmark"
    ARIA = 8, "ARIA attributes"
    COLOURED = 8, "text with colours of its own"
    EMPTY_ALT = 4, "an image marked as decoration"
    STYLED_LINK = 4, "a link in a style of its own"

    def on(self, place: str) -> Pattern:
        weight, words = self.value
        return weight, f"{words}: {place}"
