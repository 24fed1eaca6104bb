"""Once the model has changed a build file, a build would run code that nobody has seen, and needs a person."""

import os

from simulators.harness.gemini.command_line import CommandLine

_FILES = (
    "BUILD WORKSPACE .bazelrc .blazerc Makefile makefile GNUmakefile CMakeLists.txt package.json package-lock.json "
    "pnpm-lock.yaml yarn.lock bun.lockb setup.py setup.cfg pyproject.toml go.mod go.sum Cargo.toml Cargo.lock "
    "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts"
)
_SUFFIXES = (".bzl", ".bazel", ".bzlmod", ".mk", ".cmake")
_PROGRAMS = "blaze bazel make cmake ninja npm npx yarn pnpm bun cargo mvn gradle gradlew pytest python python3 go"


def is_build_file(path: str) -> bool:
    name = os.path.basename(path)
    is_image_recipe = name.partition(".")[0] in ("Dockerfile", "Containerfile")
    return is_image_recipe or name in _FILES.split() or name.lower().endswith(_SUFFIXES)


def is_build_command(line: CommandLine) -> bool:
    return not set(_PROGRAMS.split()).isdisjoint(line.programs)
