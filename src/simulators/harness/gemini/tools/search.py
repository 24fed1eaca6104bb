"""The tools that list and search the workspace."""

import os
import re
from collections.abc import Iterator
from itertools import filterfalse, islice

from simulators.conversation import JsonObject
from simulators.harness.formats import globs, lenient
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.ignores import Ignores
from simulators.harness.gemini.tools.outcomes import InvalidArguments, Outcome
from simulators.harness.gemini.tools.read import read_for_model

_DEFAULT_MOST_MATCHES = 100
# For how many matches in all the model is also shown so many lines around each.
_LINES_AROUND = {1: 50, 2: 15, 3: 15}


class _SearchCall(ToolCall):
    def validate(self) -> None:
        self.path("dir_path")

    def files_below(self, top: str) -> Iterator[str]:
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(
                name for name in folders if not self.context.workspace.why_out_of_reach(os.path.join(folder, name))
            )
            paths = [os.path.join(folder, name) for name in sorted(names)]
            yield from (
                path for path in paths if os.path.isfile(path) and not self.context.workspace.why_out_of_reach(path)
            )


class ListCall(_SearchCall):
    explores = "dir_path"

    def perform(self) -> Outcome:
        folder = self.path("dir_path")
        if os.path.isfile(folder):
            message = f"Error: Path is not a directory: {folder}"
            return Outcome(message, "Error: Path is not a directory.", "path_is_not_a_directory")
        if not os.path.isdir(folder):
            message = f"Error listing directory: ENOENT: no such file or directory, stat '{folder}'"
            return Outcome(message, "Error: Failed to list directory.", "ls_execution_error")
        if not (names := os.listdir(folder)):
            return Outcome(f"Directory {folder} is empty.", "Directory is empty.")
        hidden = lenient.entries(self.args, "ignore")
        ignores = Ignores(self.config, lenient.mapping(self.args, "file_filtering_options"))
        ignored = {name for name in names if ignores.hide(os.path.join(folder, name))}
        kept = [name for name in names if name not in ignored and not any(globs.matches(glob, name) for glob in hidden)]
        paths = {name: os.path.join(folder, name) for name in sorted(kept, key=str.lower)}
        paths = {name: path for name, path in paths.items() if not self.context.workspace.why_out_of_reach(path)}
        folders = [f"[DIR] {name}" for name, path in paths.items() if os.path.isdir(path)]
        sizes = {name: os.path.getsize(path) for name, path in paths.items() if os.path.isfile(path)}
        lines = [f"Directory listing for {folder}:", *folders, *(f"{name} ({n} bytes)" for name, n in sizes.items())]
        summary = f"Found {len(folders) + len(sizes)} item(s)."
        if ignored:
            lines, summary = [*lines, f"\n({len(ignored)} ignored)"], f"{summary} ({len(ignored)} ignored)"
        return Outcome("\n".join(lines), {"summary": summary, "files": [*folders, *sizes]})


class GlobCall(_SearchCall):
    def validate(self) -> None:
        if not os.path.exists(top := self.path("dir_path")):
            raise InvalidArguments(f"Search path does not exist {top}")
        if not os.path.isdir(top):
            raise InvalidArguments(f"Search path is not a directory: {top}")
        if not self.args["pattern"].strip():
            raise InvalidArguments("The 'pattern' parameter cannot be empty.")

    def perform(self) -> Outcome:
        top, glob, exact = self.path("dir_path"), self.args["pattern"], self.args.get("case_sensitive", False)
        matching = [path for path in self.files_below(top) if globs.matches(glob, os.path.relpath(path, top), exact)]
        found = list(filterfalse(Ignores(self.config, self.args).hide, matching))
        ignored = len(matching) - len(found)
        note = f" ({ignored} {'additional ' if found else ''}files were ignored)" if ignored else ""
        query = f'"{glob}" within {top}{note}'
        if not found:
            return Outcome(f"No files found matching pattern {query}", "No files found")
        heading = f"Found {len(found)} file(s) matching {query}, sorted by modification time (newest first):"
        newest_first = sorted(found, key=os.path.getmtime, reverse=True)
        return Outcome("\n".join([heading, *newest_first]), f"Found {len(found)} matching file(s)")


class GrepCall(_SearchCall):
    def validate(self) -> None:
        if not os.path.isdir(top := self.path("dir_path")):
            raise InvalidArguments(f"Path {'is not a directory' if os.path.exists(top) else 'does not exist'}: {top}")
        for pattern in (self.args["pattern"], self.args.get("exclude_pattern", "")):
            try:
                re.compile(pattern)
            except re.error as error:
                raise InvalidArguments(
                    f"Invalid regular expression pattern provided: {pattern}. Error: {error}"
                ) from None

    def perform(self) -> Outcome:
        matches = list(islice(self._matches(), self.args.get("total_max_matches", _DEFAULT_MOST_MATCHES)))
        place = f'in path "{self.args["dir_path"]}"' if "dir_path" in self.args else "in the workspace directory"
        only = f' (filter: "{self.args["include_pattern"]}")' if "include_pattern" in self.args else ""
        query = f'for pattern "{self.args["pattern"]}" {place}{only}'
        if not matches:
            return Outcome(f"No matches found {query}.", {"summary": "No matches found", "matches": []})
        names = {match["absolutePath"]: match["filePath"] for match in matches}
        if self.args.get("names_only"):
            content = "\n".join([f"Found {len(names)} files with matches {query}:", *sorted(names.values())])
            return Outcome(content, {"summary": f"Found {len(names)} files", "matches": []})
        summary = f"Found {len(matches)} {'match' if len(matches) == 1 else 'matches'}"
        sections = [f"File: {name}\n{_excerpt(path, matches)}\n---" for path, name in names.items()]
        return Outcome("\n".join([f"{summary} {query}:\n---", *sections]), {"summary": summary, "matches": matches})

    def _matches(self) -> Iterator[JsonObject]:
        top, glob = self.path("dir_path"), self.args.get("include_pattern", "**")
        # The real tool runs `git grep`, which knows nothing of .geminiignore.
        ignores = Ignores(self.config, {"respect_git_ignore": True, "respect_gemini_ignore": False})
        for path in filterfalse(ignores.hide, self.files_below(top)):
            name = os.path.relpath(path, top)
            if globs.matches(glob, name) or globs.matches(glob, os.path.basename(name)):
                hits = ((number, line) for number, line in enumerate(_lines(path), 1) if self._is_hit(line))
                for number, line in islice(hits, self.args.get("max_matches_per_file")):
                    yield {"filePath": name, "absolutePath": path, "lineNumber": number, "line": line}

    def _is_hit(self, line: str) -> bool:
        unwanted = self.args.get("exclude_pattern")
        return bool(re.search(self.args["pattern"], line, re.I)) and not (unwanted and re.search(unwanted, line, re.I))


def _lines(path: str) -> list[str]:
    return (read_for_model(path) or "").split("\n") if os.access(path, os.R_OK) else []


def _excerpt(path: str, matches: list[JsonObject]) -> str:
    hits = {match["lineNumber"] for match in matches if match["absolutePath"] == path}
    reach = _LINES_AROUND.get(len(matches), 0)
    shown = {number for hit in hits for number in range(hit - reach, hit + reach + 1)}
    lines = enumerate(_lines(path), 1)
    return "\n".join(f"L{n}{':' if n in hits else '-'} {line.rstrip()}" for n, line in lines if n in shown)
