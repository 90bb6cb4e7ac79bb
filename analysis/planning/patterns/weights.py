"""A pattern is its weight and its name.

A few pages cannot show every pattern, so the weights say what to show first: what the HTML standard
forbids and what often fails an accessibility check, then how a page is built and which elements it
uses, and last its formatting.
"""

from enum import Enum

Pattern = tuple[int, str]

INVALID_HTML = "invalid HTML"

DEFECT = 128  # invalid HTML, and the risks that nearly always fail
FORM = 128  # a form, known by the names of its fields
STRUCTURE = 16  # what lists, tables and the head hold; a step down between heading levels
IRREGULAR = 12  # values and characters that are allowed, but seldom meant
SPELLING = 8  # doctypes, quotes, comments, character references
ELEMENT = 8
PURPOSE = 8  # roles, types and ARIA states, and which attributes name an element
SELECTOR = 4
LAYOUT = 2  # a block inside a block, an empty element
ATTRIBUTE = 2
DETAIL = 1  # formatting inside text, order, regions, classes, kinds of value


def invalid(what: str) -> Pattern:
    return DEFECT, f"{INVALID_HTML}: {what}"


class Risk(Enum):
    """Markup that often fails an accessibility check: its weight, and its name in plain words.

    A risk is a new pattern on each tag, first class and parent, since each has its own cause.
    """

    NO_ALT = DEFECT, "an image without alt text"
    NO_LINK_TEXT = DEFECT, "a link without text"
    NO_BUTTON_TEXT = DEFECT, "a button without text"
    EMPTY_HEADING = DEFECT, "an empty heading"
    EMPTY_HEADER = DEFECT, "an empty table header"
    UNTITLED_FRAME = DEFECT, "embedded content without a title"
    SKIPPED_HEADING = DEFECT, "a skipped heading level"
    BROKEN_LIST = DEFECT, "a list with the wrong children"
    STRAY_ITEM = DEFECT, "a list item outside a list"
    TAB_ORDER = DEFECT, "a tab order of its own"
    PALE_TEXT = DEFECT, "pale text"
    MISSING_PART = DEFECT, "no title, language, main heading or main landmark"
    OUTSIDE_LANDMARKS = DEFECT, "content outside landmarks"
    FIELD = 8, "a form field"
    LANDMARK = 8, "a landmark"
    ARIA = 8, "ARIA attributes"
    COLOURED = 8, "text with colours of its own"
    EMPTY_ALT = 4, "an image marked as decoration"
    STYLED_LINK = 4, "a link in a style of its own"

    def __init__(self, weight: int, words: str) -> None:
        self.weight, self.words = weight, words

    def on(self, place: str) -> Pattern:
        return self.weight, f"{self.words}: {place}"
