"""The tools on offer, on the wires where the conversation itself can add and withdraw them."""

from collections.abc import Iterable

from simulators.conversation import Tool


class Offer:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._defined: dict[tuple[str, str], Tool] = {}
        self._withdrawn: set[tuple[str, str]] = set()
        self.define(tools)

    @property
    def tools(self) -> list[Tool]:
        return [tool for key, tool in self._defined.items() if key not in self._withdrawn]

    def define(self, tools: Iterable[Tool]) -> None:
        for tool in tools:
            self._defined[tool.namespace, tool.name] = tool
            self._withdrawn.discard((tool.namespace, tool.name))

    def switch(self, name: str, namespace: str = "", *, on: bool) -> None:
        """Without a name, all the tools of the namespace."""
        keys = [(namespace, name)] if name else [key for key in self._defined if namespace and key[0] == namespace]
        (self._withdrawn.difference_update if on else self._withdrawn.update)(keys)

    def withdraw_all(self) -> None:
        self._withdrawn.update(self._defined)
