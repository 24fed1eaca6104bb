"""Glob and Grep, which are offered only when a flag names them."""

import os
import re

from simulators.conversation import JsonObject
from simulators.harness.claude.tools.calls import ToolCall
from simulators.harness.formats import globs, lenient
from simulators.harness.system import files

_NOTHING = "No files found"


class _SearchCall(ToolCall):
    is_read_only = True

    def take_input(self, args: JsonObject) -> None:
        self.args = args
        self._root = self.context.workspace.absolute(lenient.text(args, "path"))

    def found(self, glob: str) -> list[str]:
        """The files that fit, as the model is shown them, less those that it may not read."""
        context, paths = self.context, [self._root] if os.path.isfile(self._root) else []
        for folder, below, names in os.walk(self._root) if context.config.may_use(self._root) else ():
            below[:] = [name for name in below if name != ".git" and context.config.may_use(os.path.join(folder, name))]
            paths += [os.path.join(folder, name) for name in names]
        glob = glob if "/" in glob else f"**/{glob}"
        return [
            path.removeprefix(os.path.join(context.workspace.cwd, ""))
            for path in sorted(paths)
            if globs.matches(glob, os.path.relpath(path, self._root))
            and os.path.isfile(path)
            and context.config.may_use(path)
            and not context.permissions.denies("Read", {"file_path": path})
        ]


class GlobCall(_SearchCall):
    def run(self) -> None:
        self.pretend("\n".join(self.found(self.args["pattern"])))

    def pretend(self, output: str) -> None:
        names = output.splitlines()
        counts = {"numFiles": len(names), "totalMatches": len(names), "truncated": False, "countIsComplete": True}
        self.succeed(output or _NOTHING, {"filenames": names, "durationMs": 0, **counts}, output)


class GrepCall(_SearchCall):
    def run(self) -> None:
        try:
            pattern = re.compile(self.args["pattern"], re.IGNORECASE if self.args.get("-i") else 0)
        except re.error as error:
            self.fail(f"regex parse error: {error}")
            return
        hits = {path: lines for path in self.found(self.args.get("glob", "*")) if (lines := self._hits(pattern, path))}
        mode = self.args.get("output_mode", "files_with_matches")
        if mode == "content":
            self.pretend("\n".join(line for lines in hits.values() for line in lines))
        elif mode == "count":
            counts, total = (
                "\n".join(f"{path}:{len(lines)}" for path, lines in hits.items()),
                sum(map(len, hits.values())),
            )
            said = f"{counts}\n\nFound {_some(total, 'total occurrence')} across {_some(len(hits), 'file')}."
            self.succeed(
                said, {"mode": mode, "numFiles": len(hits), "filenames": [], "content": counts, "numMatches": total}
            )
        else:
            said = "\n".join([f"Found {_some(len(hits), 'file')}", *hits]) if hits else _NOTHING
            self.succeed(said, {"mode": mode, "filenames": list(hits), "numFiles": len(hits), "totalFiles": len(hits)})

    def pretend(self, output: str) -> None:
        sizes = dict.fromkeys(("numLines", "totalLines"), len(output.splitlines()))
        detail = {"mode": "content", "numFiles": 0, "filenames": [], "content": output, **sizes}
        self.succeed(output or "No matches found", detail, output)

    def _hits(self, pattern: re.Pattern[str], path: str) -> list[str]:
        try:
            text = files.read_text(os.path.join(self.context.workspace.cwd, path))
        except OSError:
            return []
        lines = [] if "\0" in text else text.splitlines()
        return [f"{path}:{number}:{line}" for number, line in enumerate(lines, 1) if pattern.search(line)]


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
