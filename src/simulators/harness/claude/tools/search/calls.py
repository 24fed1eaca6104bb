"""Glob and Grep, which are offered only when a flag names them."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.claude.tools.calls import ToolCall
from simulators.harness.formats import lenient
from simulators.harness.system import files

if TYPE_CHECKING:
    from simulators.harness.claude.tools.search.walk import Walk

_NO_FILES, _NO_MATCHES, _PAST_THE_END = "No files found", "No matches found", "No entries at this offset"
_REJECTED = "Search failed — ripgrep rejected the pattern, glob, or file type without searching:\nrg: "
_MOST_NAMES, _MOST_ENTRIES = 100, 250


class _SearchCall(ToolCall):
    is_read_only = True

    def take_input(self, args: JsonObject) -> None:
        self.args = args
        self.root = self.context.workspace.absolute(lenient.text(args, "path"))

    def is_lost(self, noun: str) -> bool:
        """Fail if there is nothing at the path, and say whether that is so."""
        if self.context.config.may_use(self.root) and not os.path.exists(self.root):
            note = f"Note: your current working directory is {self.context.workspace.cwd}."
            self.fail(f"{noun} does not exist: {self.args.get('path', self.root)}. {note}")
        return self.is_error

    def found(self, walk: Walk) -> list[str]:
        """Less the files that the model may not read."""
        context = self.context
        paths = walk.files_in(self.root) if context.config.may_use(self.root) else ()
        return [path for path in paths if not context.permissions.denies("Read", {"file_path": path})]

    def shown(self, path: str) -> str:
        return path.removeprefix(os.path.join(self.context.workspace.cwd, ""))


class GlobCall(_SearchCall):
    def run(self) -> None:
        from simulators.harness.claude.tools.search.walk import Rule, Walk

        if self.is_lost("Directory"):
            return
        glob = self.args["pattern"].removeprefix("./")
        if glob.startswith(os.path.join(self.root, "")):
            glob = glob.removeprefix(self.root)
        walk = Walk(self.context.config.may_use, [Rule(self.root, glob)], heeds_ignores=False)
        self._give([self.shown(path) for path in sorted(self.found(walk), key=_changed_at)], _MOST_NAMES)

    def pretend(self, output: str) -> None:
        self._give(output.splitlines(), None)

    def _give(self, every: list[str], most: int | None) -> None:
        names = every[:most]
        is_cut = names != every
        counts = {"numFiles": len(names), "totalMatches": len(every), "truncated": is_cut, "countIsComplete": True}
        listed = "\n".join(names)
        rest = f"\n(Showing {len(names)} of {len(every)} matching files; {len(every) - len(names)} more are not listed."
        advice = f"{rest} Narrow the pattern or path to see the rest.)" if is_cut else ""
        self.succeed(listed + advice or _NO_FILES, {"filenames": names, "durationMs": 0, **counts}, listed)


class GrepCall(_SearchCall):
    def run(self) -> None:
        from simulators.harness.claude.tools.search import matches

        if self.is_lost("Path"):
            return
        try:
            search = matches.Search(self.args)
        except matches.BadPattern as problem:
            self.fail(f"{_REJECTED}{problem}")
            return
        if not (walk := self._walk()):
            self.fail(f"{_REJECTED}unrecognized file type: {self.args['type']}")
            return
        texts = ((path, _lines(path)) for path in self.found(walk))
        found = {path: (lines, hits) for path, lines in texts if (hits := search.hits(lines))}
        mode = self.args.get("output_mode")
        if mode == "content":
            printed: list[str] = []
            for path, (lines, hits) in found.items():
                printed += ["--"] if printed and search.has_context else []
                printed += search.printed("" if path == self.root else self.shown(path), lines, hits)
            self._give_lines(printed)
        elif mode == "count":
            self._give_counts({self.shown(path): len(hits) for path, (_, hits) in found.items()})
        else:
            self._give_names([self.shown(path) for path in sorted(found, key=lambda path: -_changed_at(path))])

    def pretend(self, output: str) -> None:
        sizes = dict.fromkeys(("numLines", "totalLines"), len(output.splitlines()))
        detail = {"mode": "content", "numFiles": 0, "filenames": [], "content": output, **sizes}
        self.succeed(output or _NO_MATCHES, detail, output)

    def _walk(self) -> Walk | None:
        """None for a type of file that is not known."""
        from simulators.harness.claude.tools.search.walk import TYPES, Rule, Walk

        kind = self.args.get("type")
        if kind and kind not in TYPES:
            self.context.runtime.not_modelled(f"Grep's type {kind}, if ripgrep has it")
            return None
        words = self.args.get("glob", "").split()
        given = [glob for word in words for glob in ([word] if re.search("{.*}", word) else word.split(",")) if glob]
        chosen = [Rule(self.context.workspace.cwd, glob) for glob in given]
        return Walk(self.context.config.may_use, chosen, TYPES.get(kind or "", ("",)))

    def _page(self, entries: list[str]) -> tuple[list[str], JsonObject, str]:
        """The entries that are asked for, and how they were cut: as fields, and in words."""
        limit, offset = int(self.args.get("head_limit", _MOST_ENTRIES)), int(self.args.get("offset", 0))
        rest = entries[offset:]
        cuts = {"limit": limit if 0 < limit < len(rest) else 0, "offset": offset}
        fields = {f"applied{name.title()}": count for name, count in cuts.items() if count}
        words = ", ".join(f"{name}: {count}" for name, count in cuts.items() if count)
        return rest[: cuts["limit"] or None], fields, words

    def _give_lines(self, lines: list[str]) -> None:
        page, fields, cut = self._page(lines)
        content = "\n".join(page)
        said = content or (_PAST_THE_END if lines else _NO_MATCHES)
        detail = {"mode": "content", "numFiles": 0, "filenames": [], "content": content}
        sizes = {"numLines": len(page), "totalLines": len(lines)}
        self.succeed(f"{said}\n\n{_paged(cut)}" if cut else said, detail | sizes | fields, content)

    def _give_counts(self, counts: dict[str, int]) -> None:
        page, fields, cut = self._page([f"{name}:{count}" for name, count in counts.items()])
        content, total = "\n".join(page), sum(counts.values())
        summary = f"Found {_some(total, 'total occurrence')} across {_some(len(counts), 'file')}."
        said = f"{content or (_PAST_THE_END if counts else _NO_MATCHES)}\n\n{summary}"
        detail = {"mode": "count", "numFiles": len(counts), "filenames": [], "content": content, "numMatches": total}
        self.succeed(f"{said} with pagination = {cut}" if cut else said, detail | fields)

    def _give_names(self, names: list[str]) -> None:
        page, fields, cut = self._page(names)
        said = "\n".join([f"Found {_some(len(page), 'file')} {cut}".rstrip(), *page])
        if not page:
            said = f"{_PAST_THE_END}. {_paged(cut)}" if names else _NO_FILES
        detail = {"mode": "files_with_matches", "filenames": page, "numFiles": len(page), "totalFiles": len(names)}
        self.succeed(said, detail | fields)


def _lines(path: str) -> list[str]:
    """None of a binary file, or of one that cannot be read."""
    try:
        data = files.read_bytes(path) or b""
    except OSError:
        return []
    return data.decode("utf-8-sig", "replace").removesuffix("\n").split("\n") if data and b"\0" not in data else []


def _changed_at(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0


def _paged(cut: str) -> str:
    return f"[Showing results with pagination = {cut}]"


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
