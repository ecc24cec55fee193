"""Reading and writing whole files, with one clear line for whatever goes wrong."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from envs.inputs import MAX_FILE_BYTES, InputError


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{path} is past the limit of {MAX_FILE_BYTES // 10**6} MB a file")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def write_atomically(path: Path, data: bytes) -> None:
    """Afterwards the file is either complete or just as it was."""
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".tdlab-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
