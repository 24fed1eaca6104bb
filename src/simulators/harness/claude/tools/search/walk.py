"""The files that ripgrep would search: by globs, by type, and by what ignore files leave."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from simulators.harness.formats import globs
from simulators.harness.system import files

_REPOSITORIES = (".git", ".svn", ".hg", ".bzr", ".jj", ".sl")
# The common ones of ripgrep's types: their names, and then their files' endings.
_ENDINGS = {
    "c": "c h H", "cpp": "cpp cc cxx hpp hh hxx h inl C H", "cs csharp": "cs", "css": "css scss", "csv": "csv",
    "dart": "dart", "elixir": "ex exs eex heex leex", "go": "go", "haskell": "hs lhs", "html": "html htm ejs",
    "java": "java jsp jspx properties", "js": "js jsx cjs mjs vue", "json": "json sarif", "jsonl": "jsonl",
    "kotlin": "kt kts", "log": "log", "lua": "lua", "md markdown": "md markdown mdown mdwn mkd mkdn mdx",
    "php": "php phtml", "protobuf": "proto", "py python": "py pyi", "rst": "rst", "ruby": "rb gemspec rake rbw",
    "rust": "rs", "scala": "scala sbt", "sh": "sh bash zsh ksh csh tcsh env", "sql": "sql psql", "svelte": "svelte",
    "swift": "swift", "tf": "tf tfvars", "toml": "toml", "ts typescript": "ts tsx cts mts", "txt": "txt",
    "vue": "vue", "xml": "xml xsd xsl xslt dtd", "yaml": "yaml yml", "zig": "zig",
}  # fmt: skip
TYPES = {name: tuple(f".{end}" for end in ends.split()) for names, ends in _ENDINGS.items() for name in names.split()}


class Rule(NamedTuple):
    """A line of an ignore file, or a glob, which is read alike."""

    folder: str
    line: str

    @property
    def is_negated(self) -> bool:
        return self.line.startswith("!")

    def names(self, path: str, is_folder: bool) -> bool:
        glob = self.line.removeprefix("!")
        if glob.endswith("/") and not is_folder:
            return False
        glob = glob.removesuffix("/")
        glob = glob.removeprefix("/") if "/" in glob else f"**/{glob}"
        return globs.matches(glob, path.removeprefix(os.path.join(self.folder, "")))


class Walk(NamedTuple):
    may_enter: Callable[[str], bool]
    chosen: Sequence[Rule]
    """Globs, which win over all else."""
    endings: tuple[str, ...] = ("",)
    heeds_ignores: bool = True

    def files_in(self, root: str) -> Iterator[str]:
        """By name. A root that is a file is searched whatever it is called."""
        if os.path.isfile(root):
            yield root
        elif self.may_enter(root):
            yield from self._below(root, [rule for up in files.ancestors(root)[:0:-1] for rule in self._ignores(up)])

    def _below(self, folder: str, ignores: list[Rule]) -> Iterator[str]:
        ignores = ignores + self._ignores(folder)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            return
        for entry in entries:
            if entry.name in _REPOSITORIES or not self.may_enter(entry.path):
                continue
            if entry.is_dir(follow_symlinks=False) and self._takes(entry.path, True, ignores):
                yield from self._below(entry.path, ignores)
            elif entry.is_file(follow_symlinks=False) and self._takes(entry.path, False, ignores):
                yield entry.path

    def _takes(self, path: str, is_folder: bool, ignores: list[Rule]) -> bool:
        if glob := _last_naming(self.chosen, path, is_folder):
            return not glob.is_negated
        if not is_folder and not (path.endswith(self.endings) and all(glob.is_negated for glob in self.chosen)):
            return False
        rule = _last_naming(ignores, path, is_folder)
        return rule is None or rule.is_negated

    def _ignores(self, folder: str) -> list[Rule]:
        """Git's own files count only in a repository."""
        if not self.heeds_ignores or not self.may_enter(folder):
            return []
        names = [".git/info/exclude", ".gitignore"] if files.git_root(folder) else []
        paths = [os.path.join(folder, name) for name in (*names, ".ignore", ".rgignore")]
        texts = [files.read_optional(path) or "" for path in paths if os.access(path, os.R_OK)]
        lines = (line.rstrip() for text in texts for line in text.splitlines())
        return [Rule(folder, line) for line in lines if line and not line.startswith("#")]


def _last_naming(rules: Sequence[Rule], path: str, is_folder: bool) -> Rule | None:
    return next((rule for rule in reversed(rules) if rule.names(path, is_folder)), None)
