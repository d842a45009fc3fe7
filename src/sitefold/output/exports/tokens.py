"""The size of a text in a model's own tokens."""

from collections.abc import Callable
from pathlib import Path

from sitefold.model.errors import CrawlError, UsageError


def token_counter(file: Path) -> Callable[[str], int]:
    """`file` is a Hugging Face tokenizer.json, or a model's folder. The count includes marks such as [CLS]."""
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise CrawlError("--tokenizer needs its extra; run: pip install 'sitefold[tokens]'") from None
    file = file / "tokenizer.json" if file.is_dir() else file
    try:
        tokenizer = Tokenizer.from_str(file.read_text(encoding="utf-8-sig")).compile()
    except OSError as error:
        raise UsageError(f"--tokenizer: cannot read {file}: {str(error.strerror).lower()}") from None
    except ValueError as error:
        raise UsageError(f"--tokenizer: {file} is not a tokenizer.json of Hugging Face: {error!s:.100}") from None
    # Many of these files cut or pad every text to one length.
    return lambda text: len(tokenizer.encode(text.lstrip("\r\n").rstrip(), truncation=None, padding=None))
