// Runs a page that extends form.html: keeps its answers, has the server check them, and submits them.

import { growTextAreas, readControl, writeControls } from "./controls.js";
import { drawOnce, setFlag } from "./elements.js";
import "./leaving.js";
import { countOutsidePastes } from "./pasting.js";
import { firstProblemControl, say, showProblems, summary } from "./problems.js";
import { post, retryDelay } from "./requests.js";
import { savedWork } from "./saved_work.js";
import { showTimeLeft } from "./time_left.js";

const CHECK_DELAY_MS = 350;
const NOT_SUBMITTED = "Not submitted yet. Press Submit when you are ready.";
const CHANGED_TOO_LATE = "This was handed in as it stood when you pressed Submit, without your changes since.";

export const task = JSON.parse(document.getElementById("task").textContent);
export const form = document.querySelector("form.task");

const submitButton = form.querySelector("[type=submit]");
const storage = savedWork(task.key);
const restored = storage.news();
const work = restored ?? { answers: task.answers, reached: [], pasted: 0, copied: "", triedToSubmit: false };
/** Always the same object, though another tab may replace any of its values. */
export const answers = work.answers;

let draw;
let pendingRequest;
let latestRequest = 0;
let edited = Boolean(restored);
/** editing, sending, retrying or received. */
let state = "editing";

/** Start the form. `drawForm` updates whatever depends on `answers`, after every change. */
export function start(drawForm = () => {}) {
  draw = drawForm;
  form.classList.remove("loading");
  redraw();
  showTimeLeft(task.seconds_left);
  countOutsidePastes(form, work, save);

  // A tab that slept may have missed the storage event, so it looks again before anything can be changed.
  for (const type of ["storage", "focus", "pageshow", "focusin", "pointerdown"]) {
    window.addEventListener(type, followOtherTabs, true);
  }
  window.addEventListener("resize", () => growTextAreas(form));
  form.addEventListener("toggle", () => growTextAreas(form), true);
  form.addEventListener("input", ({ target }) => {
    if (!target.name) return;
    readControl(target, answers);
    changed();
  });
  form.addEventListener("focusout", ({ target }) => {
    followOtherTabs();
    const field = target.closest("[data-field]")?.dataset.field;
    if (!field || !document.hasFocus() || work.reached.includes(field)) return;
    work.reached.push(field);
    save();
    if (!work.triedToSubmit) schedule(check, CHECK_DELAY_MS);
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    // A stray Enter must not hand in half-done work.
    if (event.target.matches("input")) event.preventDefault();
    if (event.ctrlKey || event.metaKey) submitButton?.click();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (submitButton && state !== "sending") submit();
  });

  if (submitButton) submitButton.disabled = false;
  if (restored) check();
}

/** Call after changing `answers` other than through a named control. */
export function changed() {
  edited = true;
  redraw();
  save();
  checkAgain();
}

/** Treat the fields whose names begin with `prefix` as not yet reached. */
export function forget(prefix) {
  work.reached = work.reached.filter((field) => !field.startsWith(prefix));
}

/** Go on from an item that the server has taken back, which saved answers would lead back to. */
export function abandon(next) {
  enter("received");
  storage.clear();
  location.replace(next);
}

function redraw() {
  draw();
  writeControls(form, answers);
  growTextAreas(form);
}

function save() {
  if (!edited || state === "received" || storage.save(work)) return;
  const note = document.getElementById("saving");
  if (note) note.textContent = "This browser cannot keep your answers, so don't reload.";
}

function followOtherTabs() {
  const news = storage.news();
  if (news === undefined) return;
  edited = news !== null;
  const same = edited && JSON.stringify(news.answers) === JSON.stringify(answers);
  if (edited) Object.assign(work, news, { answers: Object.assign(answers, news.answers) });
  if (same) return;
  redraw();
  checkAgain();
}

function checkAgain() {
  if (state === "sending" || state === "received") return;
  // An edit ends any retrying, which would otherwise hand in a half-typed sentence.
  if (state === "retrying") say(NOT_SUBMITTED, "warn");
  enter("editing");
  schedule(check, CHECK_DELAY_MS);
}

function enter(next) {
  state = next;
  if (submitButton) setFlag(submitButton, "aria-disabled", state !== "editing");
}

function schedule(request, delay) {
  clearTimeout(pendingRequest);
  pendingRequest = setTimeout(request, delay);
}

async function check(failures = 0) {
  const request = ++latestRequest;
  const reply = await post(task.check_url, { answers, pasted: work.pasted });
  if (request !== latestRequest) return;
  if (!reply) {
    say("The server can't be reached just now. Carry on: your answers are still here.", "warn");
    schedule(() => check(failures + 1), retryDelay(failures));
  } else if (!reply.ok) {
    say(reply.message, "bad", reply.next);
  } else {
    const reached = (field) => work.triedToSubmit || work.reached.includes(field);
    const unplaced = showProblems(form, reply.problems, reached);
    if (!work.triedToSubmit) say("");
    else if (reply.problems.length) say(summary(reply.problems, unplaced), "bad");
    else say(NOT_SUBMITTED, "warn");
    showPreview(reply.preview);
  }
}

function showPreview(html) {
  const preview = document.getElementById("preview");
  if (!preview) return;
  drawOnce(preview, html, () => {
    // On a phone the preview is above the field in use, which must not move.
    const top = () => document.activeElement.getBoundingClientRect().top;
    const before = top();
    preview.innerHTML = html;
    preview.dispatchEvent(new Event("drawn"));
    window.scrollBy(0, top() - before);
  });
}

async function submit(failures = 0) {
  clearTimeout(pendingRequest);
  latestRequest++;
  if (state === "received") return;
  enter("sending");
  work.triedToSubmit = true;
  save();
  if (!failures) say("Submitting…");
  const sent = JSON.stringify(answers);
  const reply = await post(task.submit_url, { answers, pasted: work.pasted });
  const unchanged = sent === JSON.stringify(answers);
  if (reply?.ok) {
    enter("received");
    storage.clear();
    if (unchanged) location.replace(reply.next);
    else say(CHANGED_TOO_LATE, "warn", reply.next);
  } else if (!reply) {
    enter("retrying");
    say("The server can't be reached. Your answers are still here, and we keep trying to submit them.", "warn");
    if (unchanged) schedule(() => submit(failures + 1), retryDelay(failures));
    else checkAgain();
  } else if (reply.problems) {
    enter("editing");
    say(summary(reply.problems, showProblems(form, reply.problems, () => true)), "bad");
    firstProblemControl(form)?.focus();
  } else {
    enter("editing");
    say(reply.message, "bad", reply.next);
  }
}
