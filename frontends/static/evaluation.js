// The evaluation form. The server keeps the narration, so the page shows it by loading again.

import { setFlag } from "./elements.js";
import { showProblems } from "./problems.js";
import { post } from "./requests.js";
import { abandon, answers, form, start } from "./task.js";

const UNREACHABLE = "The server can't be reached. Your action is still here: please try again.";
const button = document.getElementById("play");
const trouble = document.getElementById("trouble");

function showWaiting(waiting) {
  setFlag(button, "aria-disabled", waiting);
  form.elements.action.readOnly = waiting;
  document.getElementById("waiting").textContent = waiting ? "The game is thinking…" : "";
}

async function play() {
  if (button.hasAttribute("aria-disabled")) return;
  showWaiting(true);
  trouble.textContent = "";
  let reply;
  do reply = (await post(`${location.pathname}/step`, { answers })) ?? { message: UNREACHABLE };
  while (reply.state === "waiting");
  if (reply.state === "done") return location.reload();
  if (reply.state === "released") return abandon(`${location.pathname}/../../next`);
  if (reply.ok && reply.next) return location.replace(reply.next);
  showWaiting(false);
  trouble.textContent = reply.problems ? "" : (reply.message ?? "");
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
