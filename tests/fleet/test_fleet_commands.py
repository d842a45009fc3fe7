"""The commands around a crawl, and what they say when something is missing."""

import json
import subprocess
import sys

import pytest

import fleet_demo
from emulators import free_port
from fleet.harness import only_line
from sitefold import search
from support.command import clean_environment, read_files
from support.sites import prose


@pytest.mark.parametrize("region", ["us-east-1", "eu-west-1"])
def test_init_creates_everything_once(bare_fleet, region):
    first, second = (bare_fleet.run("init", env={"AWS_REGION": region}) for _ in range(2))

    assert (first.status, first.stderr.count("created")) == (0, 7)
    assert (second.status, second.stderr.count("created")) == (0, 0)
    assert any(b"LocationConstraint" in body for body in bare_fleet.proxy.stored) == (region != "us-east-1")


@pytest.mark.parametrize(
    ("operation", "refusal"),
    [("GetQueueUrl", (400, "ThrottlingException")), ("DescribeTable", (500, "InternalError"))],
    ids=["the first call is throttled", "a later one fails"],
)
def test_a_start_waits_for_an_aws_that_is_there(bare_fleet, operation, refusal):
    bare_fleet.init()
    refusals = [refusal] * 3
    bare_fleet.proxy.refuse = lambda name, _: refusals.pop() if name == operation and refusals else None

    assert "the fleet has no crawl yet" in bare_fleet.run("export").stderr
    assert not refusals


def test_what_is_missing_gets_one_line_that_names_the_fix(bare_fleet):
    fleet = bare_fleet
    no_keys = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}

    assert "set S3_BUCKET" in only_line(fleet.run("init", env={"S3_BUCKET": ""}), 2)
    assert "set AWS_ACCESS_KEY_ID" in only_line(fleet.run("init", env=no_keys), 1)
    assert "AWS_ENDPOINT_URL" in only_line(fleet.run("init", env={"AWS_ENDPOINT_URL": "no url"}), 2)
    closed = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"}
    assert "AWS does not answer" in only_line(fleet.run("status", env=closed), 1)
    expected = "crawler: crawler-frontier does not exist in ap-south-1; run `crawler fleet init`\n"
    assert only_line(fleet.run("status"), 1) == expected

    fleet.init()
    assert "other does not exist" in only_line(fleet.run("status", env={"S3_BUCKET": "other"}), 1)
    assert "seed-loader URL" in only_line(fleet.run("export"), 1)
    for url, status in ((f"redis://:s3cret@127.0.0.1:{free_port()}", 1), ("s3cret@nowhere", 2)):
        line = only_line(fleet.seed("127.0.0.1", env={"REDIS_URL": url}), status)
        assert "REDIS_URL" in line
        assert "s3cret" not in line


def test_one_crawl_runs_at_a_time(fleet, site):
    (fleet.folder / "urls.txt").write_text(f"{site.url('/a')}\n{site.url('/b')}\n")

    assert "s3cret" not in only_line(fleet.seed(site.url().replace("//", "//me:s3cret@")), 2)
    assert "Queued 2 start URLs" in fleet.seed("--urls", "urls.txt", "--exclude", "x").stderr
    assert "goes on" in fleet.seed("--urls", "urls.txt", "--exclude", "x").stderr
    assert "--fresh" in only_line(fleet.seed(site.url()), 2)
    status = fleet.status()
    assert (status["finished"], status["reasons"]) == (False, {"pending": {"queued": 2}})
    assert status["queues"]["crawler-frontier"] == {"waiting": 2, "in_flight": 0, "delayed": 0}
    assert f"{site.url('/a')} and 1 more: running\n" in fleet.run("status").stdout
    assert fleet.export(site.origin).ending("/a") == ("pending", "unfinished")

    assert fleet.seed(site.url(), "--fresh").status == 0
    assert fleet.status()["outcomes"]["pending"] == 1
    assert site.log == []


def test_export_replaces_no_crawl_but_its_own(fleet, site, command):
    site.page("/")
    files = command.crawl(site).files
    fleet.seed(site.url())

    assert "--fresh" in only_line(fleet.run("export"), 2)
    assert read_files(command.output) == files
    assert [fleet.run("export", "--output", "copy").status for _ in range(2)] == [1, 1]  # no page yet, but no refusal


def test_data_in_a_newer_format_is_refused(fleet, site):
    fleet.seed(site.url())
    row = fleet.dynamodb.get_item(TableName="UrlMetadata", Key={"url": {"S": site.url()}})["Item"]
    assert row["format"] == {"N": "2"}
    fleet.dynamodb.put_item(TableName="UrlMetadata", Item=row | {"format": {"N": "3"}})

    assert "upgrade sitefold" in only_line(fleet.run("status"), 1)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["crawler", "fleet", "begin"], "invalid choice"),
        (["seed-loader"], "give a start URL"),
        (["crawler-worker", "--metrics-port", "many"], "expected a port"),
        (["parsing-worker", "--rate", "-1"], "--rate: expected"),
    ],
)
def test_bad_usage_gets_one_line(tmp_path, words, expected):
    command = [*fleet_demo.command_for(words[0]), *words[1:]]
    done = subprocess.run(command, cwd=tmp_path, env=clean_environment(), capture_output=True, text=True)

    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert expected in done.stderr


def test_the_demo_crawls_with_nothing_set_up(site, tmp_path):
    site.hub("/a")
    (tmp_path / ".env").write_text(f"FRONTIER_QUEUE_URL={site.url('/not-ours')}\n")
    command = [sys.executable, fleet_demo.__file__, site.url(), "--rate", "0"]

    done = subprocess.run(command, cwd=tmp_path, env=clean_environment(), capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    index = (tmp_path / "output-fleet/index.jsonl").read_text().splitlines()
    assert [json.loads(line)["outcome"] for line in index] == ["saved", "saved"]
    assert site.requested == {"/": 1, "/a": 1}
    assert ("{" in done.stderr, "Saved 2 pages" in done.stderr) == (False, True)
    assert search(prose("/a"), tmp_path / "output-fleet")[0].url == site.url("/a")
