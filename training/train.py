"""Rebuild the single-page extractor's model from labelled pages."""

import argparse
from pathlib import Path

import msgspec
from corpus import read_corpus
from fitting import fit_model

from sitefold.extract.single_page.model import MODEL_FILE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders with html/, and gold/ or phrases.json")
    parser.add_argument("--to", type=Path, default=MODEL_FILE, help="the file to write; by default the package's own")
    arguments = parser.parse_args()
    model = fit_model(read_corpus(arguments.data))
    arguments.to.write_bytes(msgspec.json.encode(model) + b"\n")


if __name__ == "__main__":
    main()
