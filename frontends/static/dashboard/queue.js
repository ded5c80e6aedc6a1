// The submissions under review: their order, their sheets (fetched ahead), and which one is open.

import { localiseTimes } from "./page.js";
import { getPage } from "./server.js";

const ROWS_BEHIND = 4;
const box = document.getElementById("queue");
const batch = Number(box.dataset.batch);
const rows = new Map();
const sheets = new Map();
const decided = new Set();
let fetching = Promise.resolve();
let position = 0;

export const ids = box.dataset.ids.split(",").filter(Boolean).map(Number);
// In the waiting queue, work is passed over once it has a verdict.
export const isWaitingQueue = "waiting" in box.dataset;
export const openSheet = () => document.querySelector("#sheet .sheet");

function keep(source) {
  localiseTimes(source);
  for (const entry of source.querySelectorAll("div[data-id]")) {
    const [row, sheet] = entry.children;
    const id = Number(entry.dataset.id);
    rows.set(id, row);
    sheets.set(id, sheet);
    if (sheet.dataset.verdict === "pending") decided.delete(id);
    else decided.add(id);
  }
}

// One fetch at a time, so that an older sheet never replaces a newer one.
function load(wanted) {
  const fetchMissing = async () => {
    const missing = wanted.filter((id) => !sheets.has(id)).slice(0, batch);
    if (missing.length) keep(await getPage(`/dashboard/review/sheets?ids=${missing}`));
  };
  fetching = fetching.then(fetchMissing, fetchMissing);
  return fetching;
}

const nearby = (ahead) => [
  ...ids.slice(position, position + ahead),
  ...ids.slice(Math.max(0, position - ROWS_BEHIND), position),
];

function drawRows() {
  const shown = ids.slice(Math.max(0, position - ROWS_BEHIND), position + batch).flatMap((id) => rows.get(id) ?? []);
  for (const row of shown) row.ariaCurrent = Number(row.dataset.open) === ids[position] ? "true" : null;
  document.getElementById("rows").replaceChildren(...shown);
}

export async function open(index) {
  if (!(index in ids)) return;
  if (!sheets.has(ids[index])) await load(ids.slice(index));
  position = index;
  const pane = document.getElementById("sheet");
  pane.replaceChildren(sheets.get(ids[index]));
  pane.scrollTop = 0;
  // On a phone it is the page that scrolls.
  if (pane.getBoundingClientRect().top < 0) pane.scrollIntoView();
  pane.focus({ preventScroll: true });
  const total = Math.max(ids.length, Number(box.dataset.total));
  document.getElementById("position").textContent = `${(index + 1).toLocaleString()} of ${total.toLocaleString()}`;
  drawRows();
  // A failure here is reported if the reviewer reaches a sheet that is still missing.
  if (nearby(batch).some((id) => !sheets.has(id))) load(nearby(2 * batch)).then(drawRows, () => {});
}

export const move = (step) => open(position + step);

// Their sheets are fetched afresh when they are next wanted.
export async function forget(submissions) {
  await fetching.catch(() => {});
  for (const id of submissions) sheets.delete(id);
}

export async function changed({ submissions, outdated }, hasVerdict) {
  await forget([...submissions, ...outdated]);
  for (const id of submissions) {
    if (hasVerdict) decided.add(id);
    else decided.delete(id);
  }
}

// Opens the next work to review, going round to any that was skipped. False if there is none.
export async function advance() {
  if (!isWaitingQueue) {
    await open(Math.min(position + 1, ids.length - 1));
    return true;
  }
  for (let step = 1; step <= ids.length; step++) {
    const index = (position + step) % ids.length;
    if (!decided.has(ids[index]) && !sheets.has(ids[index])) await load(ids.slice(index));
    if (!decided.has(ids[index])) {
      await open(index);
      return true;
    }
  }
  return false;
}

// Opens the first of these submissions, adding one to the queue if it holds none of them.
export function returnTo(submissions) {
  const among = new Set(submissions);
  if (among.has(ids[position])) return open(position);
  const index = ids.findIndex((id) => among.has(id));
  if (index < 0) ids.splice(position, 0, submissions[0]);
  return open(index < 0 ? position : index);
}

keep(document.getElementById("first-sheets").content);
