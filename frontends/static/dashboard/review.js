// The review queue's keys and buttons. The next sheet opens only once the server has saved the verdict.

import { letterOf } from "./keys.js";
import * as queue from "./queue.js";
import { getJson, getPage, post, toast } from "./server.js";
import { askVerdict, isAsking } from "./verdict_dialog.js";

const LOOK_AGAIN_MS = 5000;
// Nobody reads a submission this quickly, so an approval so soon after the last verdict is a second press.
const SHORTEST_LOOK_MS = 400;
const DONE = { approved: "Approved", set_aside: "Set aside", rejected: "Rejected" };
const ARROWS = { ArrowRight: "j", ArrowLeft: "k" };
const box = document.getElementById("queue");
let isWorking = false;
let unseenUntil = 0;

// The decisions made in this tab, kept across reloads so that U still takes back the last one.
const undoKey = `useevents-undo-${document.querySelector("main").dataset.study}`;
const leftKey = `${undoKey}-left`;
const filtersKey = `${undoKey}-filters`;
const undoable = () => JSON.parse(sessionStorage.getItem(undoKey) ?? "[]");
const setUndoable = (decisions) => sessionStorage.setItem(undoKey, JSON.stringify(decisions));

const counted = (count) => `${count.toLocaleString()} submission${count === 1 ? "" : "s"}`;

function showWaiting(count) {
  Object.assign(document.getElementById("waiting"), { textContent: count.toLocaleString(), hidden: !count });
}

const report = (done, left) => toast([done, ...left].join(" "), left.length > 0);

function startLook() {
  unseenUntil = performance.now() + SHORTEST_LOOK_MS;
}

async function afterDecision(result) {
  if (!result) return;
  setUndoable([...undoable(), result.decision]);
  showWaiting(result.waiting);
  report(`${DONE[result.verdict]} ${counted(result.submissions.length)}. Press U to undo.`, result.left);
  await queue.changed(result, true);
  if (await queue.advance()) return startLook();
  if (result.left.length) sessionStorage.setItem(leftKey, document.getElementById("toast").textContent);
  location.reload();
  // Stay busy, so that no key acts on the old sheet while the page reloads.
  await new Promise(() => {});
}

function saveOne(answers) {
  const { id, decision } = queue.openSheet().dataset;
  return post("/dashboard/review/decide", { ...answers, submission: id, seen: decision });
}

async function approve() {
  if (performance.now() < unseenUntil) return;
  const answers = { verdict: "approved" };
  await afterDecision({ ...answers, ...(await saveOne(answers)) });
}

async function decideWithReason(verdict) {
  const sheet = queue.openSheet().dataset;
  const facts = { canRedo: "redo" in sheet, isUnused: "unused" in sheet, isInSitting: "sitting" in sheet };
  await afterDecision(await askVerdict({ title: `Submission ${sheet.id}`, verdict, ...facts }, saveOne));
}

async function decideForWorker() {
  const sheet = queue.openSheet().dataset;
  const url = `/dashboard/review/worker/${sheet.worker}`;
  const { name, latest, seen, ...counts } = await getJson(url);
  const title = `${name} has ${counted(counts.pending)} waiting, in all stages`;
  const question = { title, ...counts, isInSitting: "sitting" in sheet };
  await afterDecision(await askVerdict(question, (answers) => post(url, { ...answers, latest, seen })));
}

function mend() {
  sessionStorage.setItem(filtersKey, location.search);
  location.assign(queue.openSheet().dataset.mend);
}

async function undo(decision) {
  const result = await post("/dashboard/review/undo", { decision });
  setUndoable(undoable().filter((other) => other !== decision));
  showWaiting(result.waiting);
  report(`Took back the verdict on ${counted(result.submissions.length)}.`, result.left);
  await queue.changed(result, false);
  await queue.returnTo(result.submissions);
}

// Someone else has been at this work, and perhaps at the rest.
async function showAfresh() {
  await queue.forget(queue.ids);
  await queue.move(0);
  startLook();
}

const ACTIONS = {
  a: { run: approve, possible: queue.openSheet },
  m: { run: mend, possible: () => queue.openSheet()?.dataset.mend },
  s: { run: () => decideWithReason("set_aside"), possible: queue.openSheet },
  r: { run: () => decideWithReason("rejected"), possible: queue.openSheet },
  w: { run: decideForWorker, possible: () => queue.openSheet()?.dataset.worker },
  u: { run: () => undo(undoable().at(-1)), possible: () => undoable().length },
  j: { run: () => queue.move(1), possible: queue.openSheet, repeats: true },
  k: { run: () => queue.move(-1), possible: queue.openSheet, repeats: true },
};

// One thing at a time: a key pressed meanwhile would act on work that the reviewer has not seen.
async function perform(run) {
  if (isWorking) return;
  isWorking = true;
  box.ariaBusy = "true";
  try {
    await run();
  } catch (error) {
    toast(error.message, true);
    if (error.isStale) await showAfresh().catch(() => {});
  }
  for (const button of box.querySelectorAll("[data-key]")) button.disabled = !ACTIONS[button.dataset.key].possible();
  box.querySelector("[data-key=a]").title = queue.openSheet()?.matches("[data-unused]") ? "Paid, not used" : "Paid and used";
  isWorking = false;
  showWhenReady();
}

function showWhenReady() {
  const wait = unseenUntil - performance.now();
  if (wait > 0) setTimeout(showWhenReady, wait);
  else box.ariaBusy = String(isWorking);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || isAsking() || event.target.matches("form *")) return;
  const action = ACTIONS[ARROWS[event.key] ?? letterOf(event)];
  if (!action?.possible() || (event.repeat && !action.repeats)) return;
  event.preventDefault();
  perform(action.run);
});

box.addEventListener("click", ({ target, detail: clicks }) => {
  const { key, open, undo: decision, covers } = target.closest("button")?.dataset ?? {};
  if (key && (clicks < 2 || ACTIONS[key].repeats)) perform(ACTIONS[key].run);
  if (open) perform(() => queue.open(queue.ids.indexOf(Number(open))));
  if (decision && clicks < 2 && (covers === "1" || confirm(`Take back the verdict on ${counted(Number(covers))}?`))) {
    perform(() => undo(Number(decision)));
  }
});

async function waitForWork() {
  const fresh = document.hidden ? null : await getPage(location.href).catch(() => null);
  if (queue.ids.length) return;
  if (fresh?.getElementById("queue").dataset.ids) location.reload();
  else setTimeout(waitForWork, LOOK_AGAIN_MS);
}

// The editor comes back to the whole queue.
const filters = sessionStorage.getItem(filtersKey);
sessionStorage.removeItem(filtersKey);
if (filters && !location.search) location.replace(filters);
// What a verdict left unchanged is still said after the reload that followed it.
if (leftKey in sessionStorage) toast(sessionStorage.getItem(leftKey), true);
sessionStorage.removeItem(leftKey);
perform(() => queue.open(0).then(startLook));
if (queue.isWaitingQueue && !queue.ids.length) setTimeout(waitForWork, LOOK_AGAIN_MS);
