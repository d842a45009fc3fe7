"""Which embedding model a folder is searched with, and where its files are. Only choosing one asks the hub."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import msgspec
from blake3 import blake3

from sitefold.model.errors import CrawlError, UsageError
from sitefold.store import STATE_FOLDER
from sitefold.store.search_file import Notify, make_as_private_as_the_state
from sitefold.store.vectors import VECTORS_FILE

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w.-]+))?")
_SETTING_FILE = "meaning.json"

TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
# The first that a model has is taken. Those with 8-bit weights are a quarter of the size, and quicker.
_WEIGHTS = [
    f"{folder}{name}.onnx" for name in ("model_quantized", "model_quint8_avx2", "model") for folder in ("onnx/", "")
]


class EmbeddingModel(msgspec.Struct, frozen=True):
    name: str  # on the hub, or a folder's full path
    folder: str
    weights: str  # in that folder
    digest: str  # of its files
    stamp: str  # their sizes and times, which tell more quickly that they have not changed
    unrelated: float = 0  # the similarity that it gives to texts which have nothing in common

    def is_in_place(self) -> bool:
        return _stamp(Path(self.folder), self.weights) == self.stamp


class _Setting(msgspec.Struct):
    is_on: bool
    model: EmbeddingModel


def choose_model(
    folders: Sequence[Path], meaning: bool | None, new_name: str | None, notify: Notify
) -> EmbeddingModel | None:
    """None to search by words alone. What is given, the folders keep; what is not, comes from them.

    Several folders need one model, so they take the one that was chosen last.
    """
    kept = {folder: setting for folder in sorted(folders, key=_time_of_choice) if (setting := _read(folder))}
    if meaning is False:
        for folder, setting in kept.items():
            _keep(folder, _Setting(False, setting.model), notify)
        return None
    is_given = bool(meaning or new_name)
    model = next((each.model for each in reversed(kept.values()) if each.is_on or is_given), None)
    if not (is_given or model):
        return None
    require_extra()
    name = _full_name(new_name) if new_name else model.name if model else DEFAULT_MODEL
    if not (model and model.name == name and model.is_in_place()):
        model = _model_in(name, _folder_of(name, notify, may_download=is_given))
    for folder in folders:
        own = kept.get(folder)
        if is_given or (own and own.model.name == model.name):
            has_another = own and not new_name and own.model.name != model.name  # which is for searches of it alone
            _keep(
                folder,
                _Setting(is_given or bool(own and own.is_on), own.model if own and has_another else model),
                notify,
            )
    return model


def has_setting(folder: Path) -> bool:
    return bool(_time_of_choice(folder))


def require_extra() -> None:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise CrawlError("search by meaning needs its extra; run: pip install 'sitefold[meaning]'")


def _full_name(name: str) -> str:
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder.resolve())
    if not _HUB_NAME.fullmatch(name):
        raise UsageError(f"--model: {name} is neither a folder nor a name on Hugging Face, such as {DEFAULT_MODEL}")
    return name


def _folder_of(name: str, notify: Notify, *, may_download: bool) -> Path:
    if not (on_hub := _HUB_NAME.fullmatch(name)):
        return Path(name)
    from huggingface_hub import try_to_load_from_cache

    repository = on_hub[1]
    revision = on_hub[2] or (_DEFAULT_REVISION if repository == DEFAULT_MODEL else None)
    cached = try_to_load_from_cache(repository, TOKENIZER, revision=revision)
    if isinstance(cached, str) and _weights_in(Path(cached).parent):
        return Path(cached).parent
    if not may_download:
        raise CrawlError(f"the model {name} is not on this machine; --meaning downloads it")
    return _download(repository, revision, notify)


def _download(repository: str, revision: str | None, notify: Notify) -> Path:
    from huggingface_hub import hf_hub_download, model_info

    try:
        files = {file.rfilename for file in model_info(repository, revision=revision, timeout=30).siblings or []}
        weights = _weights_among(files, repository)
        notify(f"Downloading the model {repository}; later searches need no network.")
        # The tokenizer comes last, so that a model which has it is whole.
        for file in (POOLING, PROMPTS, f"{weights}_data", weights):
            if file in files:
                hf_hub_download(repository, file, revision=revision)
        return Path(hf_hub_download(repository, TOKENIZER, revision=revision)).parent
    except CrawlError:
        raise
    except Exception as error:  # its own errors, those of its HTTP client, and those of the disk
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        advice = "try again, or name a folder that holds it with --model"
        raise CrawlError(f"cannot download the model {repository} ({cause:.150}); {advice}") from None


def _model_in(name: str, folder: Path) -> EmbeddingModel:
    """It is tried out, so that no folder keeps a model which cannot run."""
    from sitefold.searching.embedding import Embedder

    weights = _weights_among({file for file in (TOKENIZER, *_WEIGHTS) if (folder / file).is_file()}, name)
    content = blake3()
    try:
        for file in _files(folder, weights):
            content.update_mmap(file)
    except OSError as error:
        raise UsageError(f"--model: cannot read {name}: {error}") from None
    model = EmbeddingModel(name, str(folder), weights, content.hexdigest(6), _stamp(folder, weights))
    return msgspec.structs.replace(model, unrelated=Embedder(model).similarity_of_unrelated_texts())


def _weights_in(folder: Path) -> bool:
    return any((folder / file).is_file() for file in _WEIGHTS)


def _weights_among(files: Collection[str], name: str) -> str:
    weights = next((file for file in _WEIGHTS if file in files), None)
    if not weights or TOKENIZER not in files:
        raise UsageError(f"--model: {name} must have {TOKENIZER}, and model.onnx or onnx/model.onnx")
    return weights


def _files(folder: Path, weights: str) -> list[Path]:
    names = (weights, f"{weights}_data", TOKENIZER, POOLING, PROMPTS)
    return [folder / name for name in names if (folder / name).is_file()]


def _stamp(folder: Path, weights: str) -> str:
    return " ".join(f"{each.st_size}:{each.st_mtime_ns}" for each in map(Path.stat, _files(folder, weights)))


def _read(folder: Path) -> _Setting | None:
    with suppress(OSError, ValueError):
        setting = msgspec.json.decode((folder / STATE_FOLDER / _SETTING_FILE).read_bytes(), type=_Setting)
        return setting if setting.model.digest.isalnum() else None  # it becomes part of a file's name
    return None


def _time_of_choice(folder: Path) -> float:
    with suppress(OSError):
        return (folder / STATE_FOLDER / _SETTING_FILE).stat().st_mtime
    return 0


def _keep(folder: Path, setting: _Setting, notify: Notify) -> None:
    """In a file of its own, since a search may not write to the state: a crawl may be running."""
    if (before := _read(folder)) == setting:
        return
    file = folder / STATE_FOLDER / _SETTING_FILE
    try:
        make_as_private_as_the_state(new := file.with_suffix(f".{os.urandom(4).hex()}"))
        new.write_bytes(msgspec.json.encode(setting))
        new.replace(file)
        if before and before.model.digest != setting.model.digest:
            file.with_name(VECTORS_FILE.format(model=before.model.digest)).unlink(missing_ok=True)
    except OSError:
        notify(f"Warning: cannot write to {file.parent}, so it does not keep this setting.")
