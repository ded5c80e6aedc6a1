// Runs a page that extends form.html: keeps its answers, has the server check them, and submits them.

import { readControl, writeControls } from "./controls.js";
import { countOutsidePastes } from "./pasting.js";
import { firstProblemControl, showProblems } from "./problems.js";
import { savedWork } from "./saved_work.js";
import { showTimeLeft } from "./time_left.js";

const CHECK_DELAY_MS = 350;
const REQUEST_TIMEOUT_MS = 20_000;
const LONGEST_RETRY_MS = 15_000;
const NOT_SUBMITTED = "Not submitted yet. Press Submit when you are ready.";

export const task = JSON.parse(document.getElementById("task").textContent);
export const form = document.querySelector("form.task");

const submitButton = form.querySelector("[type=submit]");
const status = document.getElementById("status");
const storage = savedWork(task.key);
const restored = storage.load();
const work = restored ?? { answers: task.answers, reached: [], pasted: 0, copied: "", triedToSubmit: false };
export const answers = work.answers;

let draw;
let pendingRequest;
let latestRequest = 0;
let submitting = false;
let acknowledged = false;

/** Start the form. `drawForm` updates whatever depends on `answers`, after every change. */
export function start(drawForm = () => {}) {
  draw = drawForm;
  draw();
  writeControls(form, answers);
  showTimeLeft(document.getElementById("time-left"), task.seconds_left);
  countOutsidePastes(form, work, save);

  form.addEventListener("input", ({ target }) => {
    if (!target.name) return;
    readControl(target, answers);
    changed();
  });
  form.addEventListener("focusout", ({ target }) => {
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
    if (event.ctrlKey || event.metaKey) form.requestSubmit();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!submitting) submit();
  });

  submitButton.disabled = false;
  if (restored) check();
}

/** Call after changing `answers` other than through a named control. */
export function changed() {
  draw();
  writeControls(form, answers);
  save();
  if (submitting) return;
  // An edit ends any retrying, which would otherwise hand in a half-typed sentence.
  if (submitButton.ariaDisabled) say(NOT_SUBMITTED, "warn");
  submitButton.ariaDisabled = null;
  schedule(check, CHECK_DELAY_MS);
}

/** Treat the fields whose names begin with `prefix` as not yet reached. */
export function forget(prefix) {
  work.reached = work.reached.filter((field) => !field.startsWith(prefix));
}

function save() {
  if (acknowledged || storage.save(work)) return;
  document.getElementById("saving").textContent = "This browser cannot keep your answers, so don't reload.";
}

function schedule(request, delay) {
  clearTimeout(pendingRequest);
  pendingRequest = setTimeout(request, delay);
}

function say(message, tone = "", next = "") {
  status.className = `banner ${tone}`;
  status.textContent = message;
  if (next) status.append(" ", Object.assign(document.createElement("a"), { href: next, textContent: "Continue" }));
}

/** The server's reply, or null if the request is worth repeating. */
async function post(url) {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ answers, pasted: work.pasted }),
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    if (response.status >= 500 || [408, 429].includes(response.status)) return null;
    if (response.ok) return { ok: true, ...(await response.json()) };
    const message = `The server refused this (error ${response.status}). Your answers are still here.`;
    return { ok: false, message, ...(await response.json().catch(() => ({}))) };
  } catch {
    return null;
  }
}

function retryDelay(failures) {
  // The jitter keeps a crowd of workers from all returning at once after a restart.
  return Math.min(LONGEST_RETRY_MS, 1000 * 2 ** failures) * (0.5 + Math.random() / 2);
}

async function check(failures = 0) {
  const request = ++latestRequest;
  const reply = await post(task.check_url);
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
    const preview = document.getElementById("preview");
    if (preview) preview.innerHTML = reply.preview;
  }
}

function summary(problems, unplaced) {
  const count = problems.length === 1 ? "One answer needs" : `${problems.length} answers need`;
  return [`${count} another look before you can submit.`, ...unplaced].join(" ");
}

async function submit(failures = 0) {
  clearTimeout(pendingRequest);
  latestRequest++;
  submitting = true;
  work.triedToSubmit = true;
  save();
  submitButton.ariaDisabled = "true";
  if (!failures) say("Submitting…");
  const sent = JSON.stringify(answers);
  const reply = await post(task.submit_url);
  if (reply?.ok) {
    acknowledged = true;
    storage.clear();
    location.replace(reply.next);
    return;
  }
  submitting = false;
  if (!reply) {
    say("The server can't be reached. Your answers are still here, and we keep trying to submit them.", "warn");
    if (sent === JSON.stringify(answers)) schedule(() => submit(failures + 1), retryDelay(failures));
    else changed();
    return;
  }
  submitButton.ariaDisabled = null;
  if (!reply.problems) {
    say(reply.message, "bad", reply.next);
    return;
  }
  say(summary(reply.problems, showProblems(form, reply.problems, () => true)), "bad");
  firstProblemControl(form)?.focus();
}
