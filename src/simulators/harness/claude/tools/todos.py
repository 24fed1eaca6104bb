"""The model's list of things to do: the four task tools, or TodoWrite in their place."""

from typing import cast

from simulators.conversation import JsonObject
from simulators.harness.claude.store.task_list import Item, TaskList
from simulators.harness.claude.tools.calls import ToolCall
from simulators.harness.formats import lenient

_NOT_FOUND = "Task not found"
_TODOS_SAVED = (
    "Todos have been modified successfully. Ensure that you continue to use the todo list to track your progress. "
    "Please proceed with the current tasks if applicable"
)


class TodoWriteCall(ToolCall):
    def run(self) -> None:
        self.pretend("")

    def pretend(self, output: str) -> None:
        lists, owner, todos = self.context.workspace.record.todos, self.context.caller.agent_id, self.args["todos"]
        old = lists.get(owner, [])
        is_done = all(todo["status"] == "completed" for todo in old)
        lists[owner] = todos
        self.succeed(output or _TODOS_SAVED, {"oldTodos": [] if is_done else old, "newTodos": todos})


class _TaskCall(ToolCall):
    @property
    def tasks(self) -> TaskList:
        return TaskList(self.context.config, self.context.workspace.record.id)

    def objections(self, event: str, item: Item) -> str:
        """What the event's hooks have against it."""
        about = {"task_id": item["id"], "task_subject": item["subject"], "task_description": item["description"]}
        verdict = self.context.hooks.fire(event, about)
        return "\n".join(f"{event} hook feedback:\n{reason}" for reason in verdict.blocks)


class CreateCall(_TaskCall):
    def run(self) -> None:
        item = self.tasks.add(self.args)
        if objections := self.objections("TaskCreated", item):
            self.tasks.delete(item["id"])
            self.fail(objections)
        else:
            said = f"Task #{item['id']} created successfully: {item['subject']}"
            self.succeed(said, {"task": _only(item, "id", "subject", "description")})


class GetCall(_TaskCall):
    def run(self) -> None:
        if not (item := self.tasks.get(self.args["taskId"])):
            self.succeed(_NOT_FOUND, {"task": None})
            return
        facts = {
            f"Task #{item['id']}": item["subject"],
            "Status": item["status"],
            "Description": item["description"],
            **({"Blocked by": _numbered(item["blockedBy"])} if item["blockedBy"] else {}),
            **({"Blocks": _numbered(item["blocks"])} if item["blocks"] else {}),
        }
        shown = _only(item, "id", "subject", "description", "status", "blocks", "blockedBy")
        self.succeed("\n".join(f"{label}: {fact}" for label, fact in facts.items()), {"task": shown})


class ListCall(_TaskCall):
    def run(self) -> None:
        items = self.tasks.all()
        done = {item["id"] for item in items if item["status"] == "completed"}
        for item in items:
            item["blockedBy"] = [other for other in item["blockedBy"] if other not in done]
        shown = [_only(item, "id", "subject", "status", "owner", "blockedBy") for item in items]
        self.succeed("\n".join(map(_line, items)) or "No tasks found", {"tasks": shown})


class UpdateCall(_TaskCall):
    def run(self) -> None:
        if not (item := self.tasks.get(self.args["taskId"])):
            self._decline(_NOT_FOUND)
            return
        status = self.args.get("status", item["status"])
        move = {"statusChange": {"from": item["status"], "to": status}} if status != item["status"] else {}
        if status == "deleted":
            self.tasks.delete(item["id"])
            self._confirm(["deleted"], move)
        elif move and status == "completed" and (objections := self.objections("TaskCompleted", item)):
            self._decline(objections)
        else:
            changes = self._changes(item) | ({"status": status} if move else {})
            self.tasks.save(cast(Item, {**item, **changes}))
            linked, problems = self._link(item)
            self._confirm([*changes, *linked], move | ({"error": "\n".join(problems)} if problems else {}))

    def _changes(self, item: Item) -> JsonObject:
        texts = (key for key in ("subject", "description", "activeForm", "owner") if key in self.args)
        changes: JsonObject = {key: self.args[key] for key in texts if self.args[key] != item.get(key)}
        if "metadata" in self.args:
            merged = item.get("metadata", {}) | self.args["metadata"]
            changes["metadata"] = {key: value for key, value in merged.items() if value is not None}
        return changes

    def _link(self, item: Item) -> tuple[list[str], list[str]]:
        """Returns the fields that have grown, and what is wrong with the other dependencies."""
        own, grown, problems = item["id"], {}, []
        for field, key in (("blocks", "addBlocks"), ("blockedBy", "addBlockedBy")):
            for other in (other for other in self.args.get(key, []) if other not in lenient.strings(item, field)):
                if self.tasks.link(*((own, other) if field == "blocks" else (other, own))):
                    grown[field] = True
                else:
                    why = "one of the tasks is missing or could not be read"
                    problems.append(f"No dependency added between #{own} and #{other}: {why}")
        return list(grown), problems

    def _confirm(self, fields: list[str], more: JsonObject) -> None:
        said = f"Updated task #{self.args['taskId']} {', '.join(fields)}"
        detail = {"success": True, "taskId": self.args["taskId"], "updatedFields": fields, **more}
        self.succeed("\n\n".join(filter(None, [said, more.get("error")])), detail)

    def _decline(self, why: str) -> None:
        """To the real CLI this is an answer, and no error."""
        self.succeed(why, {"success": False, "taskId": self.args["taskId"], "updatedFields": [], "error": why})


def _only(item: Item, *keys: str) -> JsonObject:
    return {key: value for key, value in item.items() if key in keys}


def _numbered(ids: list[str]) -> str:
    return ", ".join(f"#{item_id}" for item_id in ids)


def _line(item: Item) -> str:
    owner = f" ({item['owner']})" if item.get("owner") else ""
    blockers = f" [blocked by {_numbered(item['blockedBy'])}]" if item["blockedBy"] else ""
    return f"#{item['id']} [{item['status']}] {item['subject']}{owner}{blockers}"
