"""The sites that the benchmarks share: Debian's manuals and generated ones, made on first use."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from sitemeasure.demo.campus import Campus

CACHE = Path(os.environ.get("SITEMEASURE_CORPUS", Path.home() / ".cache/sitemeasure/corpus"))

# name: (Debian package, the manual's folder in it)
MANUALS = {
    "apache": ("apache2-doc", "usr/share/doc/apache2-doc/manual"),
    "cmake": ("cmake-doc", "usr/share/doc/cmake-data/html"),
    "cppreference": ("cppreference-doc-en-html", "usr/share/cppreference/doc/html/en"),
    "django": ("python-django-doc", "usr/share/doc/python-django-doc/html"),
    "eigen": ("libeigen3-doc", "usr/share/doc/libeigen3-dev/html"),
    "gimp": ("gimp-help-en", "usr/share/gimp/2.0/help/en"),
    "octave": ("octave-doc", "usr/share/doc/octave/octave.html"),
    "openjdk": ("openjdk-17-doc", "usr/share/doc/openjdk-17-jre-headless/api"),
    "postgresql": ("postgresql-doc-15", "usr/share/doc/postgresql-doc-15/html"),
    "python": ("python3.11-doc", "usr/share/doc/python3.11/html"),
    "scipy": ("python-scipy-doc", "usr/share/doc/python-scipy-doc/html"),
    "sklearn": ("python-sklearn-doc", "usr/share/doc/python-sklearn-doc/html"),
    "sqlite": ("sqlite3-doc", "usr/share/doc/sqlite3"),
}


def manual(name: str) -> Path:
    package, folder = MANUALS[name]
    return unpacked(package) / folder


def unpacked(package: str) -> Path:
    root = CACHE / package
    if not root.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
            (archive,) = Path(scratch).glob("*.deb")
            subprocess.run(["dpkg-deb", "-x", archive, "root"], cwd=scratch, check=True)
            (Path(scratch) / "root").rename(root)
    return root


def campus(size: int) -> Path:
    """The demo's made-up university at about `size` pages, as files."""
    return generated(f"campus-{size}", Campus(size).pages)


def generated(name: str, pages: Callable[[], Iterable[tuple[str, str]]]) -> Path:
    """A site as files, from each page's path and HTML."""
    root = CACHE / name
    if not root.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=CACHE))
        for path, html in pages():
            file = draft / (path[1:] + "index.html" * path.endswith("/"))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(html)
        draft.rename(root)
    return root
