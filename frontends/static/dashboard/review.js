// The review queue's keys and buttons. The next sheet opens only once the server has saved the verdict.

import * as queue from "./queue.js";
import { getJson, getPage, post, toast } from "./server.js";
import { askVerdict, isAsking } from "./verdict_dialog.js";

const LOOK_AGAIN_MS = 5000;
const DONE = { approved: "Approved", set_aside: "Set aside", rejected: "Rejected" };
const ARROWS = { ArrowRight: "j", ArrowLeft: "k" };
const box = document.getElementById("queue");

// The decisions made in this tab, kept across reloads so that U still takes back the last one.
const undoKey = `useevents-undo-${document.querySelector("main").dataset.study}`;
const undoable = () => JSON.parse(sessionStorage.getItem(undoKey) ?? "[]");
const setUndoable = (decisions) => sessionStorage.setItem(undoKey, JSON.stringify(decisions));

const counted = (count) => `${count.toLocaleString()} submission${count === 1 ? "" : "s"}`;

function showWaiting(count) {
  Object.assign(document.getElementById("waiting"), { textContent: count.toLocaleString(), hidden: !count });
}

async function afterDecision(result) {
  if (!result) return;
  setUndoable([...undoable(), result.decision]);
  showWaiting(result.waiting);
  toast(`${DONE[result.verdict]} ${counted(result.submissions.length)}. Press U to undo.`);
  await queue.changed(result.submissions, true);
  if (await queue.advance()) return;
  location.reload();
  // Stay busy, so that no key acts on the old sheet while the page reloads.
  await new Promise(() => {});
}

const saveOne = (answers) => post("/dashboard/review/decide", { ...answers, submission: queue.openSheet().dataset.id });

async function approve() {
  const answers = { verdict: "approved" };
  await afterDecision({ ...answers, ...(await saveOne(answers)) });
}

async function decideWithReason(verdict) {
  await afterDecision(await askVerdict({ title: `Submission ${queue.openSheet().dataset.id}`, verdict }, saveOne));
}

async function decideForWorker() {
  const url = `/dashboard/review/worker/${queue.openSheet().dataset.worker}`;
  const { name, pending, reviewed, latest } = await getJson(url);
  const title = `${name} has ${counted(pending)} waiting, in all stages`;
  await afterDecision(await askVerdict({ title, reviewed }, (answers) => post(url, { ...answers, latest })));
}

async function undo(decision) {
  const { submissions, waiting } = await post("/dashboard/review/undo", { decision });
  setUndoable(undoable().filter((other) => other !== decision));
  showWaiting(waiting);
  toast(`Took back the verdict on ${counted(submissions.length)}.`);
  await queue.changed(submissions, false);
  await queue.returnTo(submissions);
}

const ACTIONS = {
  a: { run: approve, possible: queue.openSheet },
  s: { run: () => decideWithReason("set_aside"), possible: queue.openSheet },
  r: { run: () => decideWithReason("rejected"), possible: queue.openSheet },
  w: { run: decideForWorker, possible: () => queue.openSheet()?.dataset.worker },
  u: { run: () => undo(undoable().at(-1)), possible: () => undoable().length },
  j: { run: () => queue.move(1), possible: queue.openSheet, repeats: true },
  k: { run: () => queue.move(-1), possible: queue.openSheet, repeats: true },
};

// One thing at a time: a key pressed meanwhile would act on work that the reviewer has not seen.
async function perform(run) {
  if (box.ariaBusy === "true") return;
  box.ariaBusy = "true";
  try {
    await run();
  } catch (error) {
    toast(error.message, true);
  }
  for (const button of box.querySelectorAll("[data-key]")) button.disabled = !ACTIONS[button.dataset.key].possible();
  box.ariaBusy = "false";
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || isAsking() || event.target.matches("form *")) return;
  const action = ACTIONS[ARROWS[event.key] ?? event.key.toLowerCase()];
  if (!action?.possible() || (event.repeat && !action.repeats)) return;
  event.preventDefault();
  perform(action.run);
});

box.addEventListener("click", ({ target }) => {
  const { key, open, undo: decision, covers } = target.closest("button")?.dataset ?? {};
  if (key) perform(ACTIONS[key].run);
  if (open) perform(() => queue.open(queue.ids.indexOf(Number(open))));
  if (decision && (covers === "1" || confirm(`Take back the verdict on ${counted(Number(covers))}?`))) {
    perform(() => undo(Number(decision)));
  }
});

async function waitForWork() {
  const fresh = document.hidden ? null : await getPage(location.href).catch(() => null);
  if (queue.ids.length) return;
  if (fresh?.getElementById("queue").dataset.ids) location.reload();
  else setTimeout(waitForWork, LOOK_AGAIN_MS);
}

perform(() => queue.open(0));
if (queue.isWaitingQueue && !queue.ids.length) setTimeout(waitForWork, LOOK_AGAIN_MS);
