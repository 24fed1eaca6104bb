// Sorts records into conversations. Requests carry no conversation id, so each joins the one that it continues.

import { anyText, isHttp } from "./records.js";
import { Waiting } from "./waiting.js";
import { excerpt } from "./words.js";

const LOOKAHEAD = 50;

/** Each has its `records`, the `opening` request if the scenario saw one, and the `cli` if one held it. */
export function findConversations(records, attemptsOf) {
  const sorter = new Sorter();
  const homeOf = new Map();
  for (const [place, record] of records.entries()) {
    const lead = preparedBy(record, records, place) ?? record;
    // Attempts stay together, where the first of them that the scenario saw belongs.
    const attempts = attemptsOf.get(lead.serial) ?? [lead];
    if (!homeOf.has(attempts)) homeOf.set(attempts, sorter.place(attempts.find(({ turn }) => turn) ?? lead));
    homeOf.get(attempts).records.push(record);
  }
  return sorter.conversations;
}

/** Some side requests come just before the turn that they are for. */
function preparedBy({ cli, side }, records, place) {
  if (side !== "router" && side !== "probe") return null;
  return records.slice(place, place + LOOKAHEAD).find((later) => later.cli === cli && later.turn && !later.side);
}

class Sorter {
  conversations = [];
  #running = [];
  #unfinished = new Waiting();
  #otherRoutes;

  place(record) {
    if (record.type === "service") return (this.#otherRoutes ??= this.#open({ isOtherRoutes: true }));
    const conversation = isHttp(record) && !("run" in record) ? this.#ofRequest(record) : this.#ofRun(record);
    if (record.turn && !record.side) {
      const { cli, turn, step, user } = record;
      conversation.opening ??= record;
      conversation.latest = record;
      this.#unfinished.add(key(cli, turn, step + 1, user), conversation);
      if (step === 1) this.#unfinished.add(key(cli, turn + 1), conversation);
    }
    return conversation;
  }

  #open(fields) {
    this.conversations.push({ records: [], ...fields });
    return this.conversations.at(-1);
  }

  #ofRun(record) {
    const { type, cli, run } = record;
    let conversation = type !== "start" && this.#running.findLast((other) => other.cli === cli && other.run === run);
    if (!conversation) this.#running.push((conversation = this.#open({ cli, run })));
    if (type === "exit") {
      conversation.hasExited = true;
      this.#running.splice(this.#running.lastIndexOf(conversation), 1);
    }
    return conversation;
  }

  #ofRequest(request) {
    const { cli, side } = request;
    const found = side ? this.conversations.findLast((other) => other.cli === cli) : this.#continuedBy(request);
    return found ?? this.#runThatSent(request) ?? this.#open({ cli });
  }

  #continuedBy({ cli, turn, step, user, body }) {
    if (step > 1) return this.#unfinished.take(key(cli, turn, step, user), ({ hasExited }) => !hasExited);
    const hasHistory = body && !body.previous_response_id && !body.thread;
    const fits = ({ hasExited, latest }) => !hasExited && (!hasHistory || mentions(body, latest.user));
    return this.#unfinished.take(key(cli, turn), fits);
  }

  #runThatSent({ cli, user }) {
    const runs = cli ? this.#running.filter((run) => run.cli === cli) : [];
    const silent = runs.filter(({ opening }) => !opening);
    return silent.findLast(({ records }) => mentions(records, user)) ?? silent.at(-1) ?? runs.at(-1);
  }
}

const key = (...parts) => parts.map(excerpt).join("\n");

const mentions = (value, words) => anyText(value, (text) => text.includes(words));
