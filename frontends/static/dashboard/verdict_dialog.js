// Asking for a verdict and its reason. The dialog stays open, with its text, until the server has accepted it.

import { letterOf } from "./keys.js";

const VERBS = { approved: "Approve", set_aside: "Set aside", rejected: "Reject" };
const dialog = document.getElementById("verdict");
const form = dialog.querySelector("form");
const fields = form.elements;
const problem = dialog.querySelector("[role=alert]");
const alsoReviewed = document.getElementById("also-reviewed");
const reasons = document.getElementById("reasons");
let asked = {};
let isUntouched = false;

export const isAsking = () => dialog.open;

// The button says what it is about to do, and to how much.
function showChoice() {
  const verdict = fields.verdict.value;
  const { pending, reviewed, rejected, canRedo, isUnused, isInSitting } = asked;
  const more = fields.include_reviewed.checked ? reviewed - (verdict === "set_aside" ? rejected : 0) : 0;
  const count = pending === undefined ? "" : ` ${(pending + more).toLocaleString()}`;
  document.getElementById("confirm").textContent = verdict ? VERBS[verdict] + count : "Confirm";
  document.getElementById("then").hidden = !(canRedo && verdict === "set_aside");
  form.querySelector(".verdict-approved .hint").textContent = isUnused ? "paid, not used" : "paid and used";
  form.querySelector(".verdict-rejected .hint").textContent = isInSitting
    ? "not used; a finished sitting is still paid unless all of it is rejected"
    : "neither paid nor used";
  form.querySelector("[value=back]").parentElement.hidden = isInSitting;
}

// Only the very first key can choose a verdict. Any other text is the reason, wherever the focus is.
form.addEventListener("keydown", (event) => {
  if (event.key.length !== 1 || event.key === " " || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat && !fields.reason.value) return event.preventDefault();
  const choice = isUntouched && [...fields.verdict].find((radio) => radio.dataset.key === letterOf(event));
  if (choice && event.target !== fields.reason) {
    event.preventDefault();
    choice.checked = true;
    showChoice();
  }
  isUntouched = false;
  fields.reason.focus();
});

form.addEventListener("click", (event) => {
  // The dialog may have opened under the first half of a double click.
  if (event.detail > 1 && event.target !== fields.reason) return event.preventDefault();
  // A space after a click belongs to the reason too, and must not untick what was just ticked.
  if (event.target.matches("input") && event.detail) fields.reason.focus();
});

form.addEventListener("change", () => {
  isUntouched = false;
  showChoice();
});

function remember(reason) {
  if (reason && ![...reasons.options].some((option) => option.value === reason)) reasons.prepend(new Option("", reason));
}

// Resolves with the answers and what `save` returned for them, or with null if the reviewer cancels.
export function askVerdict(question, save) {
  const { title, verdict, reviewed = 0, rejected = 0 } = (asked = question);
  form.reset();
  problem.hidden = true;
  isUntouched = !verdict;
  dialog.querySelector("h2").textContent = title;
  alsoReviewed.hidden = !reviewed;
  alsoReviewed.querySelector("span").textContent =
    `Also the ${reviewed.toLocaleString()} already reviewed` + (rejected ? `, ${rejected.toLocaleString()} of them rejected` : "");
  fields.verdict.value = verdict;
  showChoice();
  dialog.showModal();
  if (verdict) fields.reason.focus();
  return new Promise((resolve, reject) => {
    let saving = false;
    // Closing the dialog cannot call back a verdict that is on its way.
    const cancel = () => {
      dialog.close();
      if (!saving) resolve(null);
    };
    dialog.oncancel = form.querySelector("[value=cancel]").onclick = cancel;
    form.onsubmit = async (event) => {
      event.preventDefault();
      if (saving) return;
      saving = true;
      const answers = {
        verdict: fields.verdict.value,
        reason: fields.reason.value,
        include_reviewed: fields.include_reviewed.checked,
        then: fields.then.value,
      };
      try {
        const saved = await save(answers);
        remember(answers.reason);
        dialog.close();
        resolve({ ...answers, ...saved });
      } catch (error) {
        if (error.isStale) {
          dialog.close();
          return reject(error);
        }
        problem.textContent = error.message;
        problem.hidden = false;
        if (!dialog.open) dialog.showModal();
      }
      saving = false;
    };
  });
}
