// Asking for a verdict and its reason. The dialog stays open, with its text, until the server has accepted it.

const dialog = document.getElementById("verdict");
const form = dialog.querySelector("form");
const problem = dialog.querySelector("[role=alert]");
const alsoReviewed = document.getElementById("also-reviewed");
const reasons = document.getElementById("reasons");

export const isAsking = () => dialog.open;

form.addEventListener("keydown", (event) => {
  if (event.target.name === "reason" || event.ctrlKey || event.metaKey || event.altKey) return;
  const choice = [...form.elements.verdict].find((radio) => radio.dataset.key === event.key.toLowerCase());
  if (!choice) return;
  event.preventDefault();
  choice.checked = true;
  form.elements.reason.focus();
});

function remember(reason) {
  if (reason && ![...reasons.options].some((option) => option.value === reason)) reasons.prepend(new Option("", reason));
}

// Resolves with the answers and what `save` returned for them, or with null if the reviewer cancels.
export function askVerdict({ title, verdict, reviewed = 0 }, save) {
  const fields = form.elements;
  form.reset();
  problem.hidden = true;
  dialog.querySelector("h2").textContent = title;
  alsoReviewed.hidden = !reviewed;
  alsoReviewed.querySelector("span").textContent = `Also the ${reviewed.toLocaleString()} already reviewed`;
  dialog.showModal();
  if (verdict) {
    fields.verdict.value = verdict;
    fields.reason.focus();
  }
  return new Promise((resolve) => {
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
      };
      try {
        const saved = await save(answers);
        remember(answers.reason);
        dialog.close();
        resolve({ ...answers, ...saved });
      } catch (error) {
        problem.textContent = error.message;
        problem.hidden = false;
        if (!dialog.open) dialog.showModal();
      }
      saving = false;
    };
  });
}
