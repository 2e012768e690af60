"""Errors, notices and progress, as Python shows them. The native half calls these."""

import inspect
import os
import re
import sys
import warnings


class Notice(UserWarning):
    """Input was repaired, converted or too short to use, and the job went on."""


class DamageWarning(Notice):
    """Some input was damaged or unreadable, and the result lacks it. The command exits with status 3 for this."""


def _in_python_terms(message: str) -> str:
    """Spell the command's options as keywords, and the lines of a table in memory as its rows, counted from 0."""
    message = re.sub(
        r"(?<=\]), line (\d+)", lambda found: f", row {n}" if (n := int(found[1]) - 2) >= 0 else "", message
    )
    option = r"(?<![^ '(`])--([a-z][a-z-]*)(?: <[^>]*>)?(?![\w./])"
    return re.sub(option, lambda found: found[1].replace("-", "_") + "=", message)


def exception(message: str) -> Exception:
    """The subclass of OSError for a failure of the system, and ValueError for all else."""
    message = _in_python_terms(message)
    if found := re.search(r"\(os error (\d+)\)$", message):
        code = int(found[1])
        return OSError(code, message[: found.start()].rstrip(), None, code if sys.platform == "win32" else None)
    return ValueError(message)


def warn(message: str, is_damage: bool) -> None:
    """Warn at the first line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        frame, level = frame.f_back, level + 1
    warnings.warn(_in_python_terms(message), DamageWarning if is_damage else Notice, stacklevel=level)


class Progress:
    """A bar that appears after a second, in a notebook or on a terminal."""

    def __init__(self) -> None:
        from tqdm import tqdm

        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        shape = "{desc} {bar:30} {elapsed}"
        self._bar = tqdm(delay=1, leave=False, disable=not is_watched, miniters=0, bar_format=shape)

    def show(self, task: str, done: int, total: int) -> None:
        self._bar.desc, self._bar.total = task, total
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        self._bar.close()
