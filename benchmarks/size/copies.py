"""Copies of a site with what live sites have and stored graphs lack."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from analysis.feed.records import Outcome
from benchmarks.size.sites import Nodes, Site

SITEMAPS = ("full", "partial", "stale", "padded")


def with_litter(site: Site, rng: Generator) -> Site:
    """Dead links, redirects and query aliases, together a tenth to a half of the URLs."""
    share = rng.uniform(0.1, 0.5)
    counts = rng.dirichlet([1] * 5) * site.pages * share / (1 - share)
    dead, moved, short, aliases, files = np.minimum(counts, site.pages - 1).astype(int)
    pages = np.flatnonzero(site.is_page)

    gone = _lookalikes(site, dead, rng)
    linkers = rng.geometric(rng.uniform(0.4, 0.9), len(gone))
    gone_links = np.repeat(len(site.urls) + np.arange(len(gone)), linkers)
    copy = _add(site, gone, Outcome.BROKEN, rng.choice(pages, len(gone_links)), gone_links, rng)

    # An old spelling, which some or all of a page's links still use.
    old = rng.choice(pages[1:], moved, replace=False)
    spelling = np.arange(len(copy.urls))
    spelling[old] = len(copy.urls) + np.arange(moved)
    uses_old = rng.random(len(copy.targets)) < rng.choice([0.1, 0.5, 1])
    copy = replace(copy, targets=np.where(uses_old, spelling[copy.targets], copy.targets))
    urls = [site.urls[page].removesuffix("/").removesuffix(".html") for page in old]
    urls = [url + "/" * (url == site.urls[page]) for url, page in zip(urls, old, strict=True)]
    copy = _add(copy, urls, Outcome.REDIRECT, spelling[old], old, rng)

    # Each of these is linked from the one page that it belongs to.
    for count, status, suffixes in (
        (short, Outcome.REDIRECT, ["?share=mail", "?p={}", "?lang=en"]),
        (aliases, Outcome.PAGE, ["?replytocom={}", "?print=1", "?sort=date"]),
        (files, Outcome.FILE, ["?format=pdf", "_files/{}.jpg", "_files/{}.pdf"]),
    ):
        owners, suffix = rng.choice(pages, count, replace=False), rng.choice(suffixes)
        new = len(copy.urls) + np.arange(count)
        urls = [_extend(site.urls[page], suffix.format(page)) for page in owners]
        sources, targets = [owners], [new]
        if status is Outcome.REDIRECT:
            sources, targets = [owners, new], [new, owners]
        elif status is Outcome.PAGE:
            alias = np.zeros(len(copy.urls), int)
            alias[owners] = new
            shown = alias[copy.sources] > 0
            sources.append(alias[copy.sources[shown]])
            targets.append(copy.targets[shown])
        copy = _add(copy, urls, status, np.concatenate(sources), np.concatenate(targets), rng)
    return copy


def with_sitemap(site: Site, kind: str, rng: Generator) -> Site:
    """`partial` lacks pages, `padded` lists URLs that are gone, and `stale` does both."""
    listed = np.flatnonzero(site.is_page)
    if kind in ("partial", "stale"):
        listed = _some(site, listed, rng.uniform(0.2, 0.9), rng)
    if kind in ("stale", "padded"):
        count = len(listed) * rng.uniform(0.05, 0.5 if kind == "stale" else 2)
        gone, none = _lookalikes(site, int(count), rng), listed[:0]
        listed = np.append(listed, len(site.urls) + np.arange(len(gone)))
        site = _add(site, gone, Outcome.BROKEN, none, none, rng)
    return replace(site, listed=rng.permutation(listed))


def with_fewer_hubs(site: Site, rng: Generator) -> Site:
    """Some of the longest lists lose their links, so that the rest is harder to find."""
    sources, targets = site.distinct_links
    finds = np.bincount(sources, 1 / np.bincount(targets)[targets])
    finds[0] = 0
    hubs = np.argsort(-finds)[: int(site.pages ** rng.uniform(0.1, 0.6))]
    kept = ~np.isin(site.sources, hubs[rng.random(len(hubs)) < 0.7])
    copy = replace(site, sources=site.sources[kept], targets=site.targets[kept])
    return copy if copy.pages > 150 else site


def _some(site: Site, pages: Nodes, share: float, rng: Generator) -> Nodes:
    """Leaves out pages at random, or whole sections, or the newest: those nearest the home page."""
    shuffled = rng.permutation(pages)
    by_url = np.roll(sorted(pages, key=site.urls.__getitem__), rng.integers(len(pages)))
    by_age = shuffled[np.argsort(-site.depths[shuffled], kind="stable")]
    return (shuffled, by_url, by_age)[rng.integers(3)][: int(share * len(pages))]


def _lookalikes(site: Site, count: int, rng: Generator) -> list[str]:
    """New URLs that their spelling does not give away: a page's, with one character changed."""
    urls = []
    for page in rng.choice(np.flatnonzero(site.is_page)[1:], count):
        url = site.urls[page]
        at = max(len(url.removesuffix(".html").rstrip("/")) - 2, len("http://site.test/"))
        alphabet = "0123456789" if url[at : at + 1].isdigit() else "abcdefghijklmnopqrstuvwxyz"
        urls.append(url[:at] + alphabet[rng.integers(len(alphabet))] + url[at + 1 :])
    return [url for url in dict.fromkeys(urls) if url not in site.nodes]


def _extend(url: str, suffix: str) -> str:
    return url + (suffix.replace("?", "&") if "?" in url else suffix)


def _add(
    site: Site, urls: list[str], status: Outcome, sources: Nodes, targets: Nodes, rng: Generator
) -> Site:
    """More nodes and links. A link to a new node gets a random place on its page."""
    taken = set(site.urls)
    for index, url in enumerate(urls):
        while url in taken:
            url += "_"
        taken.add(url)
        urls[index] = url
    starts, ends = (np.searchsorted(site.sources, sources + side) for side in (0, 1))
    places = starts + (rng.random(len(sources)) * (ends - starts)).astype(int)
    return Site.of(
        site.name,
        site.urls + urls,
        np.append(site.status, np.full(len(urls), status.code)),
        np.insert(site.sources, places, sources),
        np.insert(site.targets, places, targets),
    )
