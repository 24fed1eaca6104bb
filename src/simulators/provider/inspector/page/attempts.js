// Finds the retries. No wire marks one, so it is a request with the same conversation as one that has just failed.

import { gap, hasFailed, remembered } from "./records.js";
import { Waiting } from "./waiting.js";

const LONGEST_BACKOFF_MS = 120_000;
// The server may hear of a retry just before it notices that the client has left the attempt before.
const OVERLAP_MS = 20;

/** For the serial of each request, all the attempts that it is one of. */
export function findAttempts(records) {
  const attemptsOf = new Map();
  let failures = new Waiting();
  const exits = new Map();
  for (const record of records) {
    if (record.type === "exit") exits.set(sender(record), record.serial);
    if (record.type === "sweep") failures = new Waiting();
    if (record.type !== "request") continue;
    const isRetriedBy = (failure) =>
      attemptsOf.get(failure.serial).at(-1) === failure &&
      !(exits.get(sender(failure)) > failure.serial) &&
      isSoonAfter(failure, record);
    const failure = questions(record).reduce((found, question) => found ?? failures.take(question, isRetriedBy), null);
    const attempts = failure ? attemptsOf.get(failure.serial) : [];
    attempts.push(record);
    attemptsOf.set(record.serial, attempts);
    if (hasFailed(record)) for (const question of questions(record)) failures.add(question, record);
  }
  return attemptsOf;
}

function isSoonAfter(failure, record) {
  const waited = gap(failure, record);
  return Number.isNaN(waited) || (waited >= -OVERLAP_MS && waited <= LONGEST_BACKOFF_MS);
}

const sender = ({ process, cli }) => process || cli;

/** A CLI names the model in its system text, so its fallback to another has only its place to go by. */
const questions = remembered(({ derived, process, run, cli, side, turn, step, user, result }) =>
  [derived?.question, cli && turn && [cli, side, turn, step, user, result]]
    .filter(Boolean)
    .map((asked) => JSON.stringify([process, run, asked])),
);
