"""A crawl only reads."""

from urllib.parse import quote, unquote

import pytest

from analysis.feed.records import Outcome
from tests.server import links, redirect, sitemap

ACTING_URLS = """
    /post.php?post=7&action=trash&_wpnonce=1a /x?csrfmiddlewaretoken=a /flag/7?token=abcdefgh12
    /checkout/form_key/Ab1/ /index.php?0123456789abcdef0123456789abcdef=1 /wp-admin/ /admin/users
    /blog/wp-admin/edit.php /administrator/index.php /post/7/delete /posts/my-trip/delete
    /delete.php?id=3 /deleteComment.aspx /comment/delete/9 /abmelden /logout.html /user/log-out
    /session/destroy /fr/déconnexion /beitrag/7/löschen /статья/7/удалить /cart/add/7
    /?add-to-cart=7 /?do=sign_out /index.php?title=Special:UserLogout /ucp.php?mode=logout
    /index.php?task=comment.delete /comment.php?action=deletecomment /?q=node/7/delete
    /story/7/upvote /unsubscribe?list=2 /account/delete-account /login.aspx?logout=1"""
ACTING_ANCHORS = [
    '<a href="/bye">Log out</a>',
    '<a href="/s/end">Log Out (admin)</a>',
    '<a href="/x?id=1">Delete this comment</a>',
    '<a href="/x?id=2">Löschen</a>',
    '<a href="/x?id=3">削除する</a>',
    '<a href="/x?id=4"><img alt="Supprimer"></a>',
    '<a href="/x?id=5" title="Remove">x</a>',
    '<a href="/x?id=6"><i class="fa fa-trash-alt"></i></a>',
    '<a href="/x?id=7" data-method="post">Pin</a>',
    '<a href="/x?id=8" onclick="return confirm(\'Sure?\')">Go</a>',
    '<a href="/x?id=9">Add to cart</a><a href="/x?id=9"></a>',
]
PAGES = {
    "/how-to-delete-a-post": "How to delete a post",
    "/logout-explained": "Why you should log out",
    "/sql-delete.html": "DELETE",
    "/list/remove.html": "remove",
    "/docs/commands/delete": "delete",
    "/wiki/Logout": "Logout",
    "/2023/05/delete/": "Delete",
    "/index.php?title=Delete": "Delete",
    "/help/delete-account": "Delete account",
    "/subscribe/": "Subscribe",
    "/watch?v=1": "A film",
    "/admin/staff.html": "Administration",
    "/search?q=delete": "Posts on deleting",
    "/list?pageToken=abcdefgh12": "Next",
    "/index.php?title=A&action=history": "History",
}


@pytest.mark.parametrize("options", [{}, {"cookie": "session=1", "ignore_robots": True}])
def test_no_link_that_acts_is_requested_and_each_is_named(serve, crawl, options):
    home = links(*ACTING_URLS.split()) + "".join(ACTING_ANCHORS)
    server = serve({"/": home})
    crawled = crawl(server, **options)
    skipped = crawled.paths(Outcome.LEFT_OUT)
    assert set(map(unquote, skipped)) >= set(ACTING_URLS.split())
    assert len(skipped) == len(crawled.rows) - 1 and not skipped & set(server.paths)


def test_a_page_about_an_action_is_a_page(serve, crawl):
    home = "".join(f'<a href="{href}">{text}</a>' for href, text in PAGES.items())
    assert crawl(serve({"/": home, **PAGES})).pages == {"/", *PAGES}


def test_a_url_that_a_plain_link_shows_is_a_page(serve, crawl):
    home = '<a href="/posts/7" data-method="delete">Destroy</a><a href="/posts/7">Show</a>'
    assert "/posts/7" in crawl(serve({"/": home, "/posts/7": "A post"})).pages


def test_no_redirect_or_sitemap_leads_to_an_action(serve, crawl):
    server = serve({"/": links("r"), "/r": redirect("/logout")})
    server.routes["/sitemap.xml"] = sitemap(f"{server.origin}/post/7/{quote('löschen')}")
    assert len(crawl(server).paths(Outcome.LEFT_OUT)) == 2 and "/logout" not in server.paths


def test_keep_overrides_the_rule(serve, crawl):
    routes = {"/": links("/post/7/delete") + ACTING_ANCHORS[0], "/post/7/delete": "a", "/bye": "b"}
    assert crawl(serve(routes), keep="delete|bye").pages == set(routes)


def test_a_bare_verb_that_a_sitemap_lists_is_a_page(serve, crawl):
    server = serve({"/": '<a href="/cpp/list/remove">remove</a>', "/cpp/list/remove": "Removes"})
    server.routes["/sitemap.xml"] = sitemap(f"{server.origin}/cpp/list/remove")
    assert "/cpp/list/remove" in crawl(server).pages
