// Puts the server's messages beside their fields, and in the form's status line.

import { drawOnce, keepQuoted, setFlag } from "./elements.js";

/** Show the problems of the fields that are `reached`. Returns the messages that have no field on show. */
export function showProblems(form, problems, reached) {
  const unplaced = new Set(problems);
  for (const line of form.querySelectorAll("[data-problem]")) {
    const name = line.dataset.problem;
    const own = line.closest("[hidden]") ? [] : problems.filter(({ field }) => field === name);
    own.forEach((problem) => unplaced.delete(problem));
    const message = reached(name) ? own.map((problem) => problem.message).join(" ") : "";
    // Writing the same text again would have a screen reader repeat it.
    drawOnce(line, message, () => line.replaceChildren(...keepQuoted(message)));
    const control = form.querySelector(`[aria-describedby~="${CSS.escape(line.id)}"]:not([role=group])`);
    if (control) setFlag(control, "aria-invalid", message);
    if (message) line.closest("details")?.setAttribute("open", "");
  }
  return [...unplaced].map((problem) => problem.message);
}

export function firstProblemControl(form) {
  const field = form.querySelector("[data-problem]:not(:empty)")?.closest("[data-field]");
  return field?.querySelector("input:checked") ?? field?.querySelector("input, textarea, select, button");
}

export function summary(problems, unplaced) {
  const count = problems.length === 1 ? "One answer needs" : `${problems.length} answers need`;
  return [`${count} another look before you can submit.`, ...unplaced].join(" ");
}

export function say(message, tone = "", next = "") {
  const status = document.getElementById("status");
  status.className = `banner ${tone}`;
  status.replaceChildren(...keepQuoted(message));
  if (next) status.append(" ", Object.assign(document.createElement("a"), { href: next, textContent: "Continue" }));
}
