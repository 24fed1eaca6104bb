// Finds the retries. No wire marks one, so it is a request that asks again what has just failed.

import { gap, hasFailed, remembered } from "./records.js";
import { Waiting } from "./waiting.js";

const LONGEST_BACKOFF_MS = 120_000;
// The server may hear of a retry just before it notices that the client has left the attempt before.
const OVERLAP_MS = 20;

/** For the serial of each request, all the attempts that it is one of. */
export function findAttempts(records) {
  const attemptsOf = new Map();
  const failures = new Waiting();
  const exits = new Map();
  for (const record of records) {
    if (record.type === "exit") exits.set(record.cli, record.serial);
    if (record.type !== "request") continue;
    const isRetriedBy = (failure) =>
      attemptsOf.get(failure.serial).at(-1) === failure &&
      !(exits.get(failure.cli) > failure.serial) &&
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

/** A refused request has only its body to go by, and a fallback to another model has only its place. */
const questions = remembered(({ body, run, cli, side, turn, step, user, result }) =>
  [body, turn && [cli, side, turn, step, user, result]].filter(Boolean).map((asked) => digest([run, asked])),
);

function digest(value) {
  const text = JSON.stringify(value);
  let hash = 0;
  for (let place = 0; place < text.length; place++) hash = (Math.imul(hash, 16777619) ^ text.charCodeAt(place)) | 0;
  return `${text.length}:${hash}`;
}
