"""The list that the task tools keep: a file for each task, which other sessions may share."""

import json
import os
import re
from contextlib import suppress
from typing import Literal, NotRequired, TypedDict, cast

from simulators.conversation import JsonObject
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats import lenient
from simulators.harness.system import files


class Item(TypedDict):
    id: str
    subject: str
    description: str
    activeForm: NotRequired[str]
    owner: NotRequired[str]
    status: Literal["pending", "in_progress", "completed"]
    blocks: list[str]
    blockedBy: list[str]
    metadata: NotRequired[JsonObject]


class TaskList:
    def __init__(self, config: Config, session_id: str) -> None:
        name = config.env.get("CLAUDE_CODE_TASK_LIST_ID") or session_id
        self._folder = os.path.join(config.dir, "tasks", _file_name(name))

    def all(self) -> list[Item]:
        return [item for number in self._numbers() if (item := self.get(str(number)))]

    def get(self, item_id: str) -> Item | None:
        """Other programs write these files too, so one that is no task counts as missing."""
        saved = lenient.document(self._path(item_id))
        if not all(isinstance(saved.get(key), str) for key in ("id", "subject", "description", "status")):
            return None
        return cast(Item, saved | {key: lenient.strings(saved, key) for key in ("blocks", "blockedBy")})

    def add(self, fields: JsonObject) -> Item:
        """An id is never given twice, also not after its task has been deleted."""
        item = cast(Item, {"id": "", **fields, "status": "pending", "blocks": [], "blockedBy": []})

        def take_next(highest: str) -> str:
            item["id"] = str(max([int(lenient.number(highest.strip())), *self._numbers()]) + 1)
            return item["id"]

        files.update_text(os.path.join(self._folder, ".highwatermark"), take_next)
        self.save(item)
        return item

    def save(self, item: Item) -> None:
        files.replace_text(self._path(item["id"]), json.dumps(item, indent=2, ensure_ascii=False))

    def link(self, first_id: str, then_id: str) -> bool:
        """Let one task block another; False when either is missing."""
        first, then = self.get(first_id), self.get(then_id)
        if not first or not then:
            return False
        first["blocks"] = list(dict.fromkeys([*first["blocks"], then_id]))
        then["blockedBy"] = list(dict.fromkeys([*then["blockedBy"], first_id]))
        self.save(first)
        self.save(then)
        return True

    def delete(self, item_id: str) -> None:
        with suppress(FileNotFoundError):
            os.remove(self._path(item_id))
        for item in self.all():
            if item_id in item["blocks"] + item["blockedBy"]:
                item["blocks"] = [other for other in item["blocks"] if other != item_id]
                item["blockedBy"] = [other for other in item["blockedBy"] if other != item_id]
                self.save(item)

    def _numbers(self) -> list[int]:
        names = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        return sorted(int(name[:-5]) for name in names if name.endswith(".json") and name[:-5].isdecimal())

    def _path(self, item_id: str) -> str:
        return os.path.join(self._folder, f"{_file_name(item_id)}.json")


def _file_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)
