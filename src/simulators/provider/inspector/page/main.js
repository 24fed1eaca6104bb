// Holds what the user has chosen, and joins the feed to the views.

import * as api from "./api.js";
import { findAttempts } from "./attempts.js";
import { findConversations } from "./conversations.js";
import { Detail } from "./detail.js";
import { byId } from "./dom.js";
import { Feed } from "./feed.js";
import { drawFrame } from "./frame.js";
import { listenToKeys } from "./keys.js";
import { List } from "./list.js";
import { rowsOf } from "./rows.js";
import { isProblem } from "./verdicts.js";
import { count, number } from "./words.js";

const list = new List(byId("list"), pick);
const detail = new Detail(pick, (record) => feed.whole(record));
let feed;
let journal = { records: [], attemptsOf: new Map(), conversations: [] };
let selected = null;
/** The name of the journal in which the selected record was chosen, if it was. */
let chosenIn = null;
/** Why the record that was chosen is not shown. */
let lostRecord = "";

const isPressed = (id) => byId(id).ariaPressed === "true";

/** The address is `#scope=ID&record=SERIAL&journal=NAME&token=TOKEN`, and each part is optional. */
function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  if (address.has("token")) api.useToken(address.get("token"));
  open(address.get("scope"), Number(address.get("record")) || null, address.get("journal"));
}

function writeAddress() {
  const record = !isPressed("follow") && selected;
  const parts = Object.entries({ scope: feed.scope, record, journal: record && chosenIn });
  history.replaceState(null, "", `#${new URLSearchParams(parts.filter(([, value]) => value))}`);
}

function open(scope, serial = null, name = null) {
  feed?.stop();
  feed = new Feed(scope, update);
  [selected, chosenIn, lostRecord] = [serial, name, ""];
  byId("follow").ariaPressed = serial === null;
  writeAddress();
  update([]);
}

function update(news) {
  if (["live", "saved"].includes(feed.state)) checkChoice();
  drawFrame(feed, lostRecord);
  byId("follow").hidden = Boolean(feed.file);
  const { records } = feed;
  if (records !== journal.records) {
    const attemptsOf = findAttempts(records);
    journal = { records, attemptsOf, conversations: findConversations(records, attemptsOf) };
    drawList();
  }
  if (!news.length) return;
  const isFirstSight = byId("detail").hidden;
  const isLost = selected === null || !records.some(({ serial }) => serial === selected);
  const notable = (isPressed("follow") || isLost) && mostNotable(news, isLost);
  if (notable) selected = notable.serial;
  drawSelection();
  if (notable || isFirstSight) list.reveal();
}

/** Serials begin again in each journal, so the same one may now be another request. */
function checkChoice() {
  const isReplaced = chosenIn !== null && chosenIn !== feed.journal;
  if (!isPressed("follow") && selected && (isReplaced || !feed.records.some(({ serial }) => serial === selected))) {
    const why = feed.file ? "is of another journal" : "is from before a reset or a restart, and is gone";
    lostRecord = `Record #${selected} ${isReplaced ? why : "is not in this journal"}.`;
    selected = null;
    byId("follow").ariaPressed = true;
    writeAddress();
  }
  chosenIn = feed.journal;
}

/** A request that went wrong explains more than the exit that follows it. */
function mostNotable(news, anyWillDo) {
  const fresh = new Set(news);
  const shown = list.records.filter((record) => fresh.has(record)).sort((one, other) => one.serial - other.serial);
  const requests = shown.filter(({ type }) => type === "request");
  return requests.findLast(isProblem) ?? shown.findLast(isProblem) ?? requests.at(-1) ?? (anyWillDo && shown.at(-1));
}

function drawList() {
  const { records, attemptsOf, conversations } = journal;
  list.show(rowsOf(conversations, attemptsOf, { query: byId("filter").value, onlyProblems: isPressed("problems") }));
  const some = list.records.length < records.length ? `${number(list.records.length)} of ` : "";
  byId("totals").textContent = some + count(records.length, "record");
  byId("problem-count").textContent = number(records.filter(isProblem).length);
  if (!list.records.length) drawSelection();
}

function drawSelection() {
  list.select(selected);
  detail.show(list.records[place()], journal.attemptsOf.get(selected));
}

function pick(serial) {
  [selected, lostRecord] = [serial, ""];
  byId("follow").ariaPressed = false;
  // The lanes of a timeline lead also to attempts that the filter hides.
  if (place() < 0) showAll();
  drawFrame(feed, lostRecord);
  drawSelection();
  list.reveal();
  writeAddress();
}

function showAll() {
  byId("filter").value = "";
  byId("problems").ariaPressed = false;
  drawList();
}

const place = () => list.records.findIndex(({ serial }) => serial === selected);

function move(steps) {
  const record = list.records[Math.max(0, Math.min(place() + steps, list.records.length - 1))];
  if (record) pick(record.serial);
}

function nextProblem(direction) {
  const [before, after] = [list.records.slice(0, Math.max(place(), 0)), list.records.slice(place() + 1)];
  const around = [...after, ...before];
  const record = direction > 0 ? around.find(isProblem) : around.findLast(isProblem);
  if (record) pick(record.serial);
}

function refilter() {
  drawList();
  if (place() < 0) selected = mostNotable(list.records, true)?.serial ?? selected;
  drawSelection();
  list.reveal();
  writeAddress();
}

function onToggle(id, then) {
  byId(id).addEventListener("click", () => {
    byId(id).ariaPressed = !isPressed(id);
    then();
  });
}

onToggle("problems", refilter);
onToggle("follow", () => {
  writeAddress();
  update(journal.records.filter(({ type }) => type === "request").slice(-1));
});
byId("filter").addEventListener("input", refilter);
byId("scope").addEventListener("change", ({ target }) => open(target.value));
byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  api.useToken(byId("token").value);
  readAddress();
});
listenToKeys({ move, nextProblem, turnTab: (steps) => detail.turn(steps) });
addEventListener("hashchange", readAddress);
readAddress();
