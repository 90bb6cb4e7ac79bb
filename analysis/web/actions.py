"""Links that act: a request for one would delete, buy, vote or log out.

A word alone convicts no link, since manuals have pages named "delete". What counts is where the
word stands: as a command in the query, as a step beside an id, or as the whole label of a link.
"""

import re
from functools import lru_cache
from urllib.parse import unquote_plus

from turbohtml import Document, Element

from analysis.feed.records import Link, LinkKind
from analysis.web.urls import past_origin

CARRIES_A_TOKEN = "carries a forgery token"
NAMES_AN_ACTION = "names an action"
LABELLED_AS_AN_ACTION = "its link names an action"
BACK_OFFICE = "back office"
ACTION_REASONS = {CARRIES_A_TOKEN, NAMES_AN_ACTION, LABELLED_AS_AN_ACTION, BACK_OFFICE}

_LOG_OUT = """
    logout logoff signout signoff userlogout dologout endsession abmelden ausloggen abmeldung
    déconnexion deconnexion sedéconnecter sedeconnecter medéconnecter cerrarsesión cerrarsesion
    salir desconectar sair terminarsessão encerrarsessão esci disconnetti uitloggen afmelden
    wyloguj wylogujsię odhlásit odhlasit odhlásitse odhlásiťsa loggaut loggut logud kirjauduulos
    kijelentkezés deconectare çıkış çıkışyap cikis oturumukapat keluar đăngxuất αποσύνδεση
    выход выйти вийти вихід ログアウト サインアウト 退出 退出登录 注销 登出 로그아웃 خروج
    تسجيلالخروج התנתק התנתקות लॉगआउट ออกจากระบบ"""
_DESTROY = """
    delete del destroy remove erase trash untrash purge wipe unsubscribe unpublish unapprove
    deactivate revoke löschen loeschen loschen entfernen abbestellen supprimer effacer désabonner
    desabonner désinscrire eliminar borrar suprimir excluir apagar remover deletar elimina cancella
    rimuovi verwijderen verwijder usuń usun smazat odstranit vymazať radera tabort slet slett poista
    törlés șterge sterge sil kaldır hapus xóa xoá διαγραφή удалить отписаться видалити udalit 削除
    删除 刪除 移除 삭제 حذف מחק हटाएं ลบ"""
# Also the names of ordinary pages, so these count only with something to act on.
_CHANGE = """
    approve reject publish activate enable disable toggle restore revert rollback cancel unban
    unblock unspam unlock vote upvote downvote like unlike follow unfollow unflag unwatch
    subscribe accept decline add markread markasread
    markallread markallasread markasspam addtocart addtobasket addtobag addtowishlist addtocompare
    buynow movetotrash indenwarenkorb ajouteraupanier añadiralcarrito agregaralcarrito
    adicionaraocarrinho aggiungialcarrello inwinkelwagen dodajdokoszyka вкорзину カートに入れる
    加入购物车 freigeben genehmigen stornieren approuver annuler aprobar cancelar одобрить"""
LOG_OUT, DESTROY, CHANGE = (frozenset(words.split()) for words in (_LOG_OUT, _DESTROY, _CHANGE))
_VERBS = LOG_OUT | DESTROY | CHANGE
# As in action=spam. Anywhere else these are nouns, or do no harm.
_COMMANDS = _VERBS | {"ban", "block", "clear", "empty", "flag", "flush", "lock", "reset", "spam"}
# What may stand with a verb in a command or a label, as in "Delete this comment" or deletePost.
_OBJECTS = """
    this my the all selected permanently now from me do user account post comment item page file
    entry record message topic thread tag order product cart basket cache session data row image
    konto beitrag kommentar diesen dieses eintrag se ce cet cette le la mon compte commentaire
    article este esta mi cuenta comentario comentário conta questo commento"""
OBJECTS = frozenset(_OBJECTS.split())
_ENDINGS = OBJECTS | {"する", "하기"}

_KEY_NAME = r"(?:form_?(?:key|token|hash)|se(?:ss|c)(?:key|tok|urity_?token)|my_post_key|logoutkey)"
_TOKEN_IN_A_PATH = re.compile(rf"[?&;/]{_KEY_NAME}/", re.IGNORECASE)
_TOKEN = re.compile(
    r"[?&;/](?:"
    r"[\w.\[\]-]*(?:nonce|csrf|xsrf|forgery|verificationtoken|authenticity_token)[\w\[\]-]*="
    rf"|{_KEY_NAME}="
    r"|(?:_+token|_xftoken|atl_token|sesc|p_auth|_authenticator)="
    r"|token=[^&]{8}"
    r"|[0-9a-f]{32}=1(?:&|$)"  # Joomla's token is the parameter's name
    r")",
    re.IGNORECASE,
)
_BACK_OFFICE = re.compile(
    r"/wp-admin(?:[/?]|$)|/administrator/index\.php|/admin\.php|[?&](?:do=admin\b|q=admin\b)"
    r"|^(?:/index\.php|/[a-z]{2})?/(?:admin|adm|administrator|admincp|modcp|backend|backoffice"
    r"|typo3|umbraco|sitecore|ecrire|bitrix/admin|phpmyadmin)(?:[/?]|$)",
    re.IGNORECASE,
)
_COMMAND_PARAMETER = re.compile(
    r"(?:.*[_.\[-])?(?:action|act|a|do|op|cmd|command|task|mode|func|function|method|event"
    r"|sa|aktion|accion|acao|azione)\d?\]?"
)
_ROUTE_PARAMETERS = {"q", "r", "route", "_route_"}  # these hold the path of a rewritten URL
_TITLE_PARAMETER = re.compile(r"[?&](?:title|pagename)=[^&:]*$")
_READING_FOLDER = re.compile(
    r"/(?:docs?|documentation|manual|man|reference|ref|guides?|tutorials?|howto|learn|help|faq|kb"
    r"|support|wiki|blog|news|tags?|category|glossary|dictionary|commands|functions)/",
    re.IGNORECASE,
)
_PRIVATE_FOLDER = re.compile(
    r"(?:my-?)?(?:account|konto|compte|cuenta|profile|session|auth|user|member|cart|basket"
    r"|wishlist|checkout|setting|dashboard|manage)s?"
)
_DATED_FOLDER = re.compile(r"/(?:19|20)\d\d/\d\d?/")
_DOCUMENT = re.compile(r"[^?]*\.(?!php|aspx?$|ashx|jsp|cfm|cgi|pl$|do$|action)[a-z]{1,5}\d?", re.I)
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|ashx|jsp|cfm|cgi|pl|do|action)$", re.IGNORECASE)
_AROUND_A_STEM = re.compile(r"^\w+:|\.\w{1,6}$")
_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{16,}")
_WORD = re.compile(r"[A-Z]?[a-z]+(?![^\W\d_A-Z])|[^\W\d_]+")
_ASIDE = re.compile(r"(?<=\w)\s*[(\[“\"«].*")  # as in "Log out (admin)"
_ICON_STYLE = re.compile(r"^(?:fa|bi|icon|glyphicon|btn|js)-|-(?:alt|o|link|btn|button|icon)$")
_LONGEST_LABEL = 60

# Scripts send these links with another method, or ask first.
_SCRIPTED = (
    "a:is([data-method]:not([data-method=get i]), [data-confirm], [onclick*='confirm('],"
    "[data-turbo-method]:not([data-turbo-method=get i]), [data-turbo-confirm],"
    "[hx-post], [hx-delete], [hx-put], [hx-patch])"
)


def why_it_acts(address: str, *, is_listed: bool = False) -> str | None:
    """Why a URL must not be requested, judged by its path and query.

    `is_listed` says that a sitemap offers it for reading, as a manual does with /list/remove.
    """
    path, _, query = address.partition("?")
    if ("=" in address and _TOKEN.search(address)) or _TOKEN_IN_A_PATH.search(address):
        return CARRIES_A_TOKEN
    if _BACK_OFFICE.search(address) and not _DOCUMENT.fullmatch(address):
        return BACK_OFFICE
    if _path_acts(path, has_query=bool(query), is_listed=is_listed) or (
        query and _query_acts(query)
    ):
        return NAMES_AN_ACTION
    return None


def acting_targets(document: Document, anchors: list[tuple[Element, Link]]) -> tuple[str, ...]:
    """The site's URLs that the page's anchors present as actions, by their text or attributes.

    A URL that another anchor presents with plain words is a page: "Show" beside "Delete".
    """
    scripted = {anchor.position for anchor in document.select(_SCRIPTED)}
    labels = set(filter(_may_act, [link.text for _, link in anchors]))
    acting: dict[str, None] = {}
    for anchor, link in anchors if scripted or labels else ():
        if (scripted or link.text in labels) and link.kind is LinkKind.SITE and link.target:
            verb = _label_verb(link.text) if len(link.text) > 1 else _icon_verb(anchor)
            if (verb and _acts_on(verb, link.target)) or anchor.position in scripted:
                acting[link.target] = None
    for anchor, link in anchors if acting else ():
        if link.text not in labels and anchor.position not in scripted:
            acting.pop(link.target or "", None)
    return tuple(acting)


@lru_cache(2**14)
def _may_act(text: str) -> bool:
    """Whether a link's text is an action, or so short that the link is an icon."""
    return len(text) < 2 or bool(_label_verb(text))


def _icon_verb(anchor: Element) -> str | None:
    for element in [anchor, *anchor.select("[title], [aria-label], [class]")]:
        labels = [element.attr("title") or "", element.attr("aria-label") or ""]
        classes = (_ICON_STYLE.sub("", name) for name in (element.attr("class") or "").split())
        if verb := next(filter(None, map(_label_verb, [*labels, *classes])), None):
            return verb
    return None


def _acts_on(verb: str, url: str) -> bool:
    """Whether a link with this verb for its label acts, or leads to a page about the verb."""
    address = past_origin(url)
    if _READING_FOLDER.search(address) or _TITLE_PARAMETER.search(address):
        return False
    if verb in LOG_OUT:
        return not (_DOCUMENT.fullmatch(address) and address.count("/") > 2)
    if _DOCUMENT.fullmatch(address) or _DATED_FOLDER.search(address):
        return False
    return verb in DESTROY or "?" in address or any(map(_ID.fullmatch, address.split("/")))


@lru_cache(2**14)
def _label_verb(label: str) -> str | None:
    return _verb_of(_ASIDE.sub("", label)) if len(label) <= _LONGEST_LABEL else None


@lru_cache(2**14)
def _verb_of(phrase: str) -> str | None:
    """The action that the phrase consists of: a verb, with nothing beside it but its object."""
    words = [word.lower() for word in _WORD.findall(phrase)]
    if (whole := "".join(words)) in _VERBS:
        return whole
    if (rest := "".join(word for word in words if word not in OBJECTS)) in _VERBS:
        return rest
    # As in deletecomment, and in 削除する.
    joined = (whole[:at] for at in range(2, min(len(whole), 12)) if whole[at:] in _ENDINGS)
    return next((verb for verb in joined if verb in _VERBS), None)


def _path_acts(path: str, *, has_query: bool, is_listed: bool = False) -> bool:
    steps = unquote_plus(path).strip("/").split("/")
    verbs = [(at, verb) for at, step in enumerate(steps) if (verb := _verb_of(_stem(step)))]
    if not verbs or _DATED_FOLDER.search(path):
        return False
    is_document = not has_query and bool(_DOCUMENT.fullmatch(path))
    for at, verb in verbs:
        before, after = [step.lower() for step in steps[:at]], steps[at + 1 :]
        is_reading = bool(_READING_FOLDER.search("/".join(["", *before, ""])))
        is_private = any(map(_PRIVATE_FOLDER.fullmatch, before)) and not is_reading
        has_id = any(map(_ID.fullmatch, [*before[-1:], *after[:1]]))
        has_object = has_id or is_private or (has_query and not after)
        is_bare = _stem(steps[at]).lower() == verb and not after
        if verb in LOG_OUT:
            acts = has_object or not (is_reading or (is_document and at > 1))
        elif is_document:
            acts = False
        elif verb in DESTROY:
            is_suspect = (is_bare and not is_listed) or bool(_SCRIPT.search(steps[at]))
            acts = has_object or (is_suspect and not is_reading)
        else:
            acts = has_object
        if acts:
            return True
    return False


def _stem(step: str) -> str:
    """A step of a path without its extension, and without a wiki's "Special:"."""
    return _AROUND_A_STEM.sub("", step) if ":" in step or "." in step else step


def _query_acts(query: str) -> bool:
    for parameter in re.split("[&;]", query):
        name, _, value = map(unquote_plus, parameter.partition("="))
        if _COMMAND_PARAMETER.fullmatch(name.lower()):
            if _verb_of(value) or any(word.lower() in _COMMANDS for word in _WORD.findall(value)):
                return True
        elif (name in _ROUTE_PARAMETERS and "/" in value) or name.startswith("/"):
            if _path_acts(value or name, has_query="&" in query):
                return True
        elif _verb_of(name) or (
            name not in _ROUTE_PARAMETERS and _verb_of(_stem(value)) in LOG_OUT
        ):
            return True
    return False
