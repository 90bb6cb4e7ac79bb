"""A pattern is its weight and its name.

Few pages cannot show everything, so the weights say what to show first: how a page is built and
whatever is irregular, then which elements it uses, and last the endless variety of formatting.
"""

Pattern = tuple[int, str]

SKELETON = 32  # what lists, tables and the head hold, and a block inside running text
OUTLINE = 32  # a step down from one heading level to another
IRREGULAR = 16  # nesting, values, characters, a table's rows, ids and references to them
SPELLING = 8  # doctypes, quotes, comments, character references
ELEMENT = 8
PURPOSE = 8  # roles, types and ARIA states, and which attributes name an element
SELECTOR = 4
LAYOUT = 2  # a block inside a block, an empty element
ATTRIBUTE = 2
DETAIL = 1  # formatting inside text, order, regions, classes, kinds of value
