import csv
import itertools
import json
import os
import signal
import threading

import pytest
from distributed import Client, LocalCluster

from analysis.feed.reading import Feed, find_feeds
from analysis.userfiles import read_list
from sitemeasure.cli import main
from sitemeasure.cli.crawling import UNIVERSITIES
from tests.server import Gate, tree


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pages_by_site(output):
    return {size["site"]: size["pages_fetched"] for size in json.loads(output)}


def test_a_failing_site_stops_no_other_and_a_rerun_resumes(serve, tmp_path, capsys):
    small, large, down = serve(tree(5)), serve(tree(40)), serve({})
    rows = [
        f"Site {number};{each.origin}" for number, each in enumerate([small, down, large, small])
    ]
    (tmp_path / "sites.csv").write_text("\n".join(["Name;URL", *rows]))
    names = [each.origin.removeprefix("http://") for each in (small, down, large)]

    assert main(["crawl", "sites.csv", "--rate=0", "--max-pages=10", "--json"]) == 1
    output = capsys.readouterr()
    assert pages_by_site(output.out) == {names[0]: 5, names[2]: 10}
    assert f"1 of 3 sites failed: {names[1]}" in output.err

    down.routes = tree(3)
    assert main(["crawl", "sites.csv", "--rate=0", "--json"]) == 0
    assert list(pages_by_site(capsys.readouterr().out).items()) == list(
        zip(names, [5, 3, 40], strict=True)
    )
    assert small.paths.count("/") == large.paths.count("/p/1") == 1


def test_sites_run_side_by_side_and_folders_of_one_host_take_turns(serve):
    together = threading.Barrier(2, timeout=30)
    shared = serve({"/a/": lambda _: f"<p>{together.wait()}", "/b/": "b"})
    other = serve({"/": lambda _: f"<p>{together.wait()}"})
    assert (
        main(["size", f"{shared.origin}/a/", f"{shared.origin}/b/", other.origin, "--rate=0"]) == 0
    )
    folders = [path[:3] for path in shared.paths if path[:3] in {"/a/", "/b/"}]
    assert [folder for folder, _ in itertools.groupby(folders)] == ["/a/", "/b/"]


def test_credentials_never_go_to_a_list_of_hosts(serve, capsys):
    servers = [serve(tree(1)), serve(tree(1))]
    assert main(["crawl", *(each.origin for each in servers), "--auth=me:secret"]) == 2
    assert "belong to one site" in capsys.readouterr().err and not servers[0].requests


def test_a_list_loses_no_row_in_silence(serve, tmp_path, capsys):
    (tmp_path / "sites.txt").write_text(f"{serve(tree(3)).origin}\nn/a\ngone.test\n")
    assert main(["size", "sites.txt", "--rate=0", "--csv", "--header=Accept-Language: de"]) == 1
    output = capsys.readouterr()
    verdicts = [row["verdict"] for row in csv.DictReader(output.out.splitlines())]
    assert verdicts == ["exact", "not measured"] and "n/a" in output.err


def test_one_command_reruns_table_2_on_the_universities(serve, hosts, capsys):
    universities = read_list(UNIVERSITIES).addresses
    hosts.update(dict.fromkeys(universities, serve(tree(120)).port))
    assert main(["crawl", "--table2", "--rate=0"]) == 0
    rows = capsys.readouterr().out.splitlines()[1:]
    assert len(universities) == 11 and [row.split()[0] for row in rows[:11]] == universities
    assert len(rows) == 22 and all("(quoted)" in row for row in rows[11:])


def test_ctrl_c_stops_every_site_in_order(serve, commands):
    gates = [Gate(tree(200), 20) for _ in range(3)]
    origins = [serve({"*": gate}).origin for gate in gates]
    process = commands.start("sitemeasure", "crawl", *origins, "--rate=0", "--jobs=2")
    assert gates[0].reached.wait(60) and gates[1].reached.wait(60)
    process.send_signal(signal.SIGINT)
    assert commands.finish(process).returncode == 130
    endings = [Feed.open(feed).manifest.ended for feed in find_feeds(commands.feeds)]
    assert endings == ["interrupted"] * 2


def test_a_cluster_finishes_the_batch_when_a_worker_is_killed(serve, commands):
    gates = [Gate(tree(100), 30) for _ in range(2)]
    servers = [serve({"*": gate}) for gate in gates]
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        workers = list(client.run(os.getpid).values())
        arguments = ["--rate=0", "--json", "--scheduler", cluster.scheduler_address]
        origins = [server.origin for server in servers]
        process = commands.start("sitemeasure", "crawl", *origins, *arguments)
        assert all(gate.reached.wait(120) for gate in gates)
        os.kill(workers[0], signal.SIGKILL)
        for gate in gates:
            gate.opened.set()
        done = commands.finish(process)
    assert done.returncode == 0 and list(pages_by_site(done.stdout).values()) == [100, 100]
    assert sorted(server.paths.count("/robots.txt") for server in servers) == [1, 2]
    assert [server.paths.count("/") for server in servers] == [1, 1]
