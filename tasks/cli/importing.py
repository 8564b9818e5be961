"""`grader import`."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from pathlib import Path
from typing import NamedTuple

from grader.classroom.importers.importing import (
    MOST_BYTES,
    Imported,
    Outcome,
    files_in,
    import_files,
)
from grader.errors import FileError
from tasks.cli.output import one_line
from tasks.errors import CannotRunError
from tasks.settings import load_settings


class _Source(NamedTuple):
    # A file, or the folder of one of Lambda Feedback's sets.
    path: Path
    target: Path


def import_questions(source: Path, target: Path) -> int:
    if not source.exists():
        raise CannotRunError(f"There is no {source}.")
    if source.is_dir():
        sources = list(_sources(source, target))
        if not sources:
            raise FileError(f"{source} has no .xml, .json or .zip files.")
    else:
        sources = [_Source(source, target / f"{source.stem}.toml" if target.is_dir() else target)]
    if any(each.target.resolve() == each.path.resolve() for each in sources):
        raise CannotRunError("-o names the source itself.")

    outcomes: list[Outcome] = []
    unreadable = 0
    with ProcessPoolExecutor(None if len(sources) > 1 else 1) as pool:
        for each, result in zip(sources, pool.map(_imported, sources), strict=True):
            if isinstance(result, str):
                print(one_line(f"{each.path}: cannot be read: {result}"), flush=True)
                unreadable += 1
                continue
            for line in result.report():
                print(one_line(f"{each.path}: {line}"), flush=True)
            if result.quiz_file is not None:
                _write(each.target, result.quiz_file.encode())
            outcomes += result.outcomes

    came = sum(not outcome.reason for outcome in outcomes)
    print(f"{came} of {len(outcomes)} questions imported" + (f", into {target}" if came else ""))
    partial = sum(outcome.lacks_a_part for outcome in outcomes)
    if partial:
        print(f"In {partial} of them, a response area was dropped.")
    if unreadable and len(sources) > 1:
        print(f"{unreadable} of the {len(sources)} files could not be read.")

    if unreadable == len(sources):
        return 2
    return 1 if unreadable or partial or came < len(outcomes) else 0


def _write(target: Path, quiz_file: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # It may be an earlier import that its teacher has edited since.
    if target.is_file() and target.read_bytes() not in (b"", quiz_file):
        copies = (target.with_name(f"{target.name}.{number}.bak") for number in count(1))
        copy = target.rename(next(path for path in copies if not path.exists()))
        print(one_line(f"What was in {target} is kept as {copy.name}."), flush=True)
    target.write_bytes(quiz_file)


def _sources(folder: Path, target: Path) -> Iterator[_Source]:
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    is_a_set = any(path.name.startswith("set_") and path.suffix == ".json" for path in paths)
    if is_a_set:
        is_named = target.suffix == ".toml"
        yield _Source(folder, target if is_named else target / f"{folder.resolve().name}.toml")
        return

    stems = [path.stem for path in paths]
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            inside = list(_sources(path, target / path.name))
            if inside and inside[0].path == path:
                # A set becomes one file, and not a folder.
                yield _Source(path, target / f"{path.name}.toml")
            else:
                yield from inside
        elif path.suffix.lower() in (".xml", ".json", ".zip"):
            name = path.stem if stems.count(path.stem) == 1 else path.name
            yield _Source(path, target / f"{name}.toml")


def _imported(source: _Source) -> Imported | str:
    """Or why it cannot be read."""
    path = source.path
    try:
        if path.is_dir():
            files = {each.name: _read(each) for each in _files(path, "*.json", "media/*")}
        else:
            files = files_in(path.name, _read(path))
            media = _files(path.parent, "media/*") if path.suffix == ".json" else []
            files |= {f"media/{each.name}": _read(each) for each in media}
        return import_files(path.stem, files, load_settings().limits)
    except FileError as error:
        return str(error)
    except OSError as error:
        return error.strerror or str(error)


def _files(folder: Path, *patterns: str) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]


def _read(path: Path) -> bytes:
    if path.stat().st_size > MOST_BYTES:
        raise FileError(f"it is over the limit of {MOST_BYTES:,} bytes.")
    return path.read_bytes()
