// Sorts records into conversations. Those of a fake name their process, and those of a sweep are counted by its record.
// Other requests carry no such name, so each joins the conversation that it continues.

import { isHttp } from "./records.js";
import { Waiting } from "./waiting.js";
import { excerpt } from "./words.js";

const LOOKAHEAD = 50;

/** Each has its `records`; and a `title`, or the `opening` request if the scenario saw one and the `cli` if any. */
export function findConversations(records, attemptsOf) {
  const sorter = new Sorter();
  const sweptBy = sweptRuns(records);
  const homeOf = new Map();
  for (const [place, record] of records.entries()) {
    const lead = preparedBy(record, records, place) ?? record;
    // Attempts stay together, where the first of them that the scenario saw belongs.
    const attempts = attemptsOf.get(lead.serial) ?? [lead];
    const sweep = sweptBy.get(record);
    const group = sweep ?? attempts;
    if (!homeOf.has(group)) {
      const first = attempts.find(({ turn }) => turn) ?? lead;
      homeOf.set(group, sweep ? sorter.open({ title: sweep.name, subtitle: "sweep" }) : sorter.place(first));
    }
    homeOf.get(group).records.push(record);
  }
  return sorter.conversations;
}

/** For each record of a sweep's run, the record that ends that run. */
function sweptRuns(records) {
  const sweptBy = new Map();
  for (const [place, sweep] of records.entries()) {
    if (sweep.type !== "sweep") continue;
    const run = records.slice(Math.max(place - (sweep.records ?? 0), 0), place + 1);
    for (const record of run) if (!sweptBy.has(record)) sweptBy.set(record, sweep);
  }
  return sweptBy;
}

/** Some side requests come just before the turn that they are for. */
function preparedBy({ cli, side, process }, records, place) {
  if (process || (side !== "router" && side !== "probe")) return null;
  return records.slice(place, place + LOOKAHEAD).find((later) => later.cli === cli && later.turn && !later.side);
}

class Sorter {
  conversations = [];
  #running = new Map();
  #unfinished = new Waiting();
  #otherRoutes;

  place(record) {
    const isOtherRoute = record.type === "service" && !record.process;
    if (isOtherRoute) return (this.#otherRoutes ??= this.open({ title: "Other routes" }));
    const isOfRun = !isHttp(record) || record.process || "run" in record;
    const conversation = isOfRun ? this.#ofRun(record) : this.#ofRequest(record);
    if (record.turn && !record.side) {
      const { cli, turn, step, user, derived } = record;
      conversation.opening ??= record;
      if (step === 1) conversation.prompt = derived?.prompt;
      if (!isOfRun) this.#unfinished.add(key(cli, turn, step + 1, user), conversation);
      if (!isOfRun && step === 1) this.#unfinished.add(key(cli, turn + 1), conversation);
    }
    return conversation;
  }

  open(fields) {
    this.conversations.push({ records: [], ...fields });
    return this.conversations.at(-1);
  }

  /** An old journal names no process. Where its runs overlap, they stay together rather than be parted wrongly. */
  #ofRun({ type, cli, run, process }) {
    const name = process || key(cli, run);
    if (!this.#running.has(name) || (process && type === "start")) {
      this.#running.set(name, this.open({ cli, starts: 0, exits: 0 }));
    }
    const conversation = this.#running.get(name);
    if (type === "start") conversation.starts++;
    if (type === "exit" && ++conversation.exits >= conversation.starts) {
      conversation.hasExited = true;
      this.#running.delete(name);
    }
    return conversation;
  }

  #ofRequest(request) {
    const { cli, side } = request;
    const found = side ? this.conversations.findLast((other) => other.cli === cli) : this.#continuedBy(request);
    return found ?? this.#onlyRunOf(cli) ?? this.open({ cli });
  }

  #continuedBy({ cli, turn, step, user, derived }) {
    if (step > 1) return this.#unfinished.take(key(cli, turn, step, user), ({ hasExited }) => !hasExited);
    const fits = ({ hasExited, prompt }) => !hasExited && prompt && prompt === derived?.earlier_prompt;
    return this.#unfinished.take(key(cli, turn), fits);
  }

  /** For a request from an old fake, or through a gateway that dropped the process's name. */
  #onlyRunOf(cli) {
    const runs = cli ? [...this.#running.values()].filter((run) => run.cli === cli) : [];
    return runs.length === 1 ? runs[0] : null;
  }
}

const key = (...parts) => parts.map(excerpt).join("\n");
