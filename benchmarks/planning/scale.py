"""Time and peak memory on WARC files whose pages nearly all differ in their tags.

python -m benchmarks.planning.scale [--cover pages|patterns] [PAGES ...]
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from analysis.feed.warc import payload_digest, response_record
from analysis.output import format_table
from benchmarks.timing import timed_plan

REQUESTS = {"pages": ("--budget", 10_000), "patterns": ("--pages", 20, "--cover", "patterns")}
TEMPLATES = 12
_INLINE = ["a", "a", "a", "em", "strong", "code", "span"]


def _text(rng: random.Random) -> str:
    parts = ["Some words of running text. "]
    for tag in rng.choices(_INLINE, k=int(rng.expovariate(0.7))):
        attributes = f' href="/{rng.randrange(10**5)}"' if tag == "a" else ""
        parts.append(f"<{tag}{attributes}>a few words</{tag}> and some more. ")
    return "".join(parts)


def _block(rng: random.Random) -> str:
    kind, length = rng.random(), rng.randint(2, 6)
    if kind < 0.6:
        return f"<p>{_text(rng)}</p>"
    if kind < 0.75:
        return f"<h{length}>A heading</h{length}>"
    if kind < 0.88:
        return "<ul>" + "".join(f"<li>{_text(rng)}</li>" for _ in range(length)) + "</ul>"
    if kind < 0.96:
        return f'<figure><img src="{length}.png" alt="A picture"></figure>'
    return "<table>" + f"<tr>{'<td>1</td>' * rng.randint(2, 4)}</tr>" * length + "</table>"


def generated_page(rng: random.Random) -> str:
    template = min(int(rng.expovariate(0.3)), TEMPLATES - 1)
    menu = '<li class="item"><a href="/">Section</a></li>' * (20 + 3 * template)
    aside = '<div class="box"><h2>More</h2><p>Elsewhere</p></div>' * (TEMPLATES - template)
    body = "".join(_block(rng) for _ in range(1 + int(rng.lognormvariate(2.6, 0.7))))
    return (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>A page</title></head>'
        f"<body><nav><ul>{menu}</ul></nav><main>{body}</main><aside>{aside}</aside></body></html>"
    )


def write_site(path: Path, pages: int) -> None:
    rng = random.Random(0)
    headers = {"content-type": ["text/html"]}
    with path.open("wb") as archive:
        for number in range(pages):
            url, body = f"http://site.test/{number % 50}/{number}", generated_page(rng).encode()
            archive.write(response_record(url, 200, headers, body, payload_digest(body)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[700, 10_000, 100_000])
    parser.add_argument("--cover", choices=REQUESTS)
    arguments = parser.parse_args()
    rows = []
    for pages in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            write_site(archive := Path(scratch) / "site.warc.gz", pages)
            for cover in [arguments.cover] if arguments.cover else REQUESTS:
                run = timed_plan(archive, *REQUESTS[cover])
                (plan,) = json.loads(run.output)
                reach = plan["covered"], plan["upper_bound"]
                rows.append((pages, cover, f"{run.cpu_seconds:.1f}", run.megabytes, *reach))
    print(format_table(("pages", "cover", "CPU s", "MB", "covered", "bound"), rows))


if __name__ == "__main__":
    main()
