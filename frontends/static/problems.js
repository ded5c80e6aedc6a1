// Puts the server's messages beside their fields.

/** Show the problems of the fields that are `reached`. Returns the messages that have no field on show. */
export function showProblems(form, problems, reached) {
  const unplaced = new Set(problems);
  for (const line of form.querySelectorAll("[data-problem]")) {
    const name = line.dataset.problem;
    const own = line.closest("[hidden]") ? [] : problems.filter(({ field }) => field === name);
    own.forEach((problem) => unplaced.delete(problem));
    const message = reached(name) ? own.map((problem) => problem.message).join(" ") : "";
    // Writing the same text again would have a screen reader repeat it.
    if (line.textContent !== message) line.textContent = message;
    const control = form.querySelector(`[aria-describedby~="${CSS.escape(line.id)}"]`);
    if (control) control.ariaInvalid = message ? "true" : null;
  }
  return [...unplaced].map((problem) => problem.message);
}

export function firstProblemControl(form) {
  const field = form.querySelector("[data-problem]:not(:empty)")?.closest("[data-field]");
  return field?.querySelector("input:checked") ?? field?.querySelector("input, textarea, select, button");
}
