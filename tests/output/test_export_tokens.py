import json

import pytest
from tokenizers import Tokenizer, Truncation, models, pre_tokenizers

from support.sites import prose


@pytest.fixture
def count(command):
    """The saved file cuts every text short, as those of many models do."""
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    whole = tokenizer.compile()
    tokenizer.truncation = Truncation(max_length=8)
    tokenizer.save(str(command.folder / "tokenizer.json"))
    return lambda text: len(whole.encode(text).ids)


def export(command, *flags):
    return command.run("export", "--format", "chunks", *flags)


def test_sizes_are_in_tokens(site, command, count):
    rules = "".join(f'<h2 id="r{n}">Rule {n}</h2><p>{prose(n, 10)}</p>' for n in range(20))
    site.page("/", f"<p>{prose('long', 500)}</p>{rules}")
    command.crawl(site, "--select", "main")

    run = export(command, "--tokenizer", "tokenizer.json", "--chunk-size", 128, "--chunk-min", 40)

    chunks = [json.loads(line) for line in run.stdout.splitlines()]
    sizes = [count(chunk["markdown"]) for chunk in chunks]
    assert (max(sizes), min(sizes) >= 40, run.stderr) == (128, True, "")
    assert all(chunk["markdown"].startswith(f"## Rule {chunk['anchor'][1:]}\n") for chunk in chunks[-5:])


def test_what_cannot_be_cut_is_reported(site, command, count):
    site.page("/", f"<pre>{prose('code', 200)}</pre>")
    command.crawl(site)
    assert "1 chunk went over 128 tokens" in export(command, "--tokenizer", ".", "--chunk-size", 128).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--tokenizer", "absent.json"], "cannot read absent.json"),
        (["--tokenizer", "config.json"], "is not a tokenizer.json"),
        (["--tokenizer", "config.json", "--chunk-size", 3], "counts tokens"),
        (["--chunk-min", 3000], "from 0 to --chunk-size"),
    ],
)
def test_bad_flags_get_one_line(command, flags, message):
    (command.folder / "config.json").write_text('{"hidden_size": 384}')
    run = export(command, *flags)
    assert (run.status, run.stderr.count("\n"), message in run.stderr) == (2, 1, True)
