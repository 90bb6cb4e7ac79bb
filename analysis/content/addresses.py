"""How URLs relate by their spelling. Spelling only says what to compare: the pages decide."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote_plus

from analysis.web.urls import origin_of, past_origin

# A path step or a parameter's value, cut at "/" and at ":" as in Special:Search.
VALUE = re.compile(r"(?<=[/:=])([^/:?&;=]+)")
TOKEN = re.compile(r"(?=.*\d)[0-9a-f-]{12,}")

_PARAMETER_SEPARATOR = re.compile(r"[&;]")
_PAGE_WORD = r"(?:paged?|pg|seite|pagina|strona|sida)"
_PAGING_PARAMETER = re.compile(
    rf"(?!\w*per_?page)(?:\w*{_PAGE_WORD}(?:_?\d+|_?n[a-z]+)?|(?:limit)?start|offset|ofs|skip)=\d+"
    r"|(?:page|subcat|file)(?:from|until)=.+|(?:after|before|cursor)=.+",
    re.IGNORECASE,
)
_PAGING_STEP = re.compile(rf"(?<=/){_PAGE_WORD}[/_-]?\d+(?:/|\.html?)?$", re.IGNORECASE)
# A static copy of a site keeps its queries in its file names.
_PAGING_IN_A_NAME = re.compile(rf"(?:%3F|[@&]){_PAGE_WORD}=\d", re.IGNORECASE)
_ORDERING = re.compile(
    r"(?:\w+_)?(?:sort(?:_?(?:by|order|dir|field|key))?|order_?by)=.*|\w+=(?:asc|desc)"
    r"|(?:asc|desc|reverse)=[01]"
    r"|(?:limit|(?:\w+_)?per_?page|page_?size)=\d+",
    re.IGNORECASE,
)
_DIRECTION = re.compile(r"=(?:asc|desc)\b", re.IGNORECASE)
_VIEW_WORD = (
    r"(?:print(?:able|view|er|pdf)?|drucken|imprimer|imprimir|amp|embed|reply\w*|quote"
    r"|edit|history|revisions?|oldid|diff|source|backlinks?)"
)
_VIEW = re.compile(rf"[/?&;=_.-]{_VIEW_WORD}(?![a-z0-9_-])", re.IGNORECASE)
_ACTION = re.compile(rf"[?&;](?:action|act|do|mode|op|task|cmd)={_VIEW_WORD}\b", re.IGNORECASE)
_FORM = re.compile(
    r"(?<![a-z])(?:add|new|create|write|edit|reply|submit|report|flag|share|send|e?mail|contact"
    r"|[ei]nquir[ey]|ask|notify|rate|apply|book|register|form)(?![a-z])",
    re.IGNORECASE,
)
_NAMESPACE = re.compile(r"[/=][A-Z]\w+:\w")
_LOG_IN = re.compile(
    r"log.?[io]n|sign.?(?:in|up)|regist|passwor|account|\buser\b|\bauth\b|anmeld|connexion",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(
    r"/[a-z]{2}(?:[-_][a-z]{2,4})?/|[?&;](?:\w*lang\w*|locale|hl|l)=", re.IGNORECASE
)


def simplicity(url: str) -> tuple[int, int, str]:
    """Of URLs that show the same, the least by this key is the content page."""
    return url.count("=") + ("?" in url), len(url), url


def parameters(url: str) -> list[str]:
    """Each as `name=value`."""
    query = url.partition("?")[2]
    return _PARAMETER_SEPARATOR.split(query) if query else []


def without(url: str, is_dropped: Callable[[str], object]) -> str:
    """The URL less some parameters, with the others as they were written."""
    path, _, query = url.partition("?")
    kept = [each for each in parameters(url) if not is_dropped(each)]
    return path + "?" * bool(kept) + ("&" if "&" in query else ";").join(kept)


def in_plain_order(url: str) -> str:
    """Less the parameters that name a list's order or its pages' length."""
    # A bare "order" may be a purchase or a beetle's, unless it names a field or has a direction.
    has_direction = bool(_DIRECTION.search(url))
    order = re.compile(r"order=.*" if has_direction else r"order=[a-z_]+")
    return without(url, lambda each: _ORDERING.fullmatch(each) or order.fullmatch(each))


def first_page(url: str) -> str | None:
    """If the URL is spelled as a further page of a list, that of the list's first page."""
    if "?" in url and (first := without(url, _PAGING_PARAMETER.fullmatch)) != url:
        return first
    path, mark, query = url.partition("?")
    return path[: step.start()] + mark + query if (step := _PAGING_STEP.search(path)) else None


def is_further_page(url: str) -> bool:
    return bool(first_page(url) or _PAGING_IN_A_NAME.search(url))


def is_page_word(word: str) -> bool:
    return bool(re.fullmatch(_PAGE_WORD, word))


def simpler_urls(url: str) -> Iterator[str]:
    """What the URL may be a view of: itself less its query, a parameter or some path steps."""
    path, mark, query = url.partition("?")
    if mark:
        yield path
        for dropped in parameters(url):
            yield without(url, dropped.__eq__)
    origin, steps = origin_of(path), past_origin(path).strip("/").split("/")
    ends = range(len(steps) - 1, max(len(steps) - 8, 0), -1) if mark else [len(steps) - 1]
    for shorter in [steps[1:], *(steps[:end] for end in ends)]:
        if shorter:
            for slash in ("", "/"):
                yield f"{origin}/{'/'.join(shorter)}{slash}{mark}{query}"


def is_tool_of(url: str, page: str) -> bool:
    """Whether the URL is spelled from the page's name, as that of its history or its talk is."""
    values, names = _values(url), _values(page)
    if not names or names[-1] not in values:
        return False
    return "?" in url or values[-1] == names[-1] or names_a_view(url) or bool(form_step(url, page))


def form_step(url: str, page: str) -> str | None:
    """What the URL adds to the page's, if that names a form, as /reviews/add does."""
    step = url.removeprefix(page.removesuffix("/"))
    return step if step[:1] in ("/", "?", "&") and _FORM.search(step) else None


def is_command_for(url: str, page: str) -> bool:
    """A tool that no editor would spell so: with a query, or a namespace such as Talk:."""
    return ("?" in url or ":" in past_origin(url)) and is_tool_of(url, page)


def has_a_namespace(url: str) -> bool:
    return bool(_NAMESPACE.search(past_origin(url)))


def names_a_view(url: str) -> bool:
    return bool(_VIEW.search(past_origin(url)))


def names_an_action(url: str) -> bool:
    return bool(_ACTION.search(url))


def names_a_log_in(text: str) -> bool:
    return bool(_LOG_IN.search(text))


def names_a_language(url: str) -> bool:
    return bool(_LANGUAGE.search(past_origin(url)))


def _values(url: str) -> list[str]:
    return VALUE.findall(unquote_plus(past_origin(url)).replace(" ", "_"))
