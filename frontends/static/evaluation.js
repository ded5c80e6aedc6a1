// The evaluation form. The server keeps the narration, so the page shows it by loading again.

import { showProblems } from "./problems.js";
import { answers, form, start } from "./task.js";

const REQUEST_TIMEOUT_MS = 30_000;
const UNREACHABLE = "The server can't be reached. Your action is still here: please try again.";
const button = document.getElementById("play");
const trouble = document.getElementById("trouble");

async function ask() {
  try {
    const response = await fetch(`${location.pathname}/step`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ answers }),
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    return await response.json();
  } catch {
    return { message: UNREACHABLE };
  }
}

function showWaiting(waiting) {
  button.ariaDisabled = waiting ? "true" : null;
  form.elements.action.readOnly = waiting;
  document.getElementById("waiting").textContent = waiting ? "The game is thinking…" : "";
}

async function play() {
  if (button.ariaDisabled) return;
  showWaiting(true);
  trouble.textContent = "";
  let reply;
  do reply = await ask();
  while (reply.state === "waiting");
  if (reply.state === "done") return location.reload();
  if (reply.state === "released") return location.replace(`${location.pathname}/../../next`);
  showWaiting(false);
  trouble.textContent = reply.message ?? "";
  showProblems(form, reply.problems ?? [], () => true);
  form.elements.action.focus();
}

start();
if (button) {
  button.disabled = false;
  button.addEventListener("click", play);
  form.elements.action.addEventListener("keydown", ({ key, isComposing }) => key === "Enter" && !isComposing && play());
} else {
  document.getElementById("exchange").focus();
}
