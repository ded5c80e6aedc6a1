// The grounding form's lists of attributes, and the ticks for those that an interaction removes.

import { valueAt } from "./controls.js";
import { resize } from "./elements.js";
import { answers, changed, form, task } from "./task.js";

function drawChips(list) {
  const name = list.dataset.chips;
  const attributes = valueAt(answers, name);
  resize(list, ".chip", attributes.length, "chip").forEach((chip, index) => {
    const input = chip.querySelector("input");
    input.name = `${name}.${index}`;
    input.style.width = `${(attributes[index].length || 5) + 2}ch`;
    chip.querySelector("button").setAttribute("aria-label", `Remove ${attributes[index] || "this attribute"}`);
  });
}

/** A draft may remove an attribute that it does not require. Those stay on offer too. */
function lostWithoutRequiring(key) {
  const drafted = task.draft.final?.find((object) => object.key === key)?.lost ?? [];
  return drafted.filter((attribute) => !task.draft[`${key}_required`].includes(attribute));
}

function drawLost(group) {
  const object = answers.objects[group.dataset.lost];
  const candidates = [...answers[`${object.key}_required`], ...lostWithoutRequiring(object.key)];
  const offered = [...new Set(candidates)].filter((attribute) => attribute.trim());
  object.lost = object.lost.filter((attribute) => offered.includes(attribute));
  group.hidden = object.fate === "destroyed" || !offered.length;
  resize(group.querySelector(".ticks"), ".tick", offered.length, "lost-choice").forEach((tick, index) => {
    const value = offered[index];
    Object.assign(tick.querySelector("input"), { value, checked: object.lost.includes(value) });
    tick.querySelector("span").textContent = value;
  });
}

export function drawAttributes() {
  form.querySelectorAll("[data-chips]").forEach(drawChips);
  form.querySelectorAll("[data-lost]").forEach(drawLost);
}

function addChip(list) {
  const attributes = valueAt(answers, list.dataset.chips);
  if (attributes[attributes.length - 1] !== "") attributes.push("");
  changed();
  form.elements[`${list.dataset.chips}.${attributes.length - 1}`].focus();
}

form.addEventListener("click", ({ target }) => {
  const list = target.closest("[data-chips]");
  if (!list || !target.closest("button")) return;
  const chip = target.closest(".chip");
  if (!chip) return addChip(list);
  valueAt(answers, list.dataset.chips).splice([...list.children].indexOf(chip), 1);
  changed();
  list.lastElementChild.focus();
});

form.addEventListener("keydown", (event) => {
  if (!event.target.matches(".chip input") || event.isComposing || event.ctrlKey || event.metaKey) return;
  if (event.key !== "Enter" && event.key !== ",") return;
  event.preventDefault();
  addChip(event.target.closest("[data-chips]"));
});

// Registered before the form's own listener, so `answers` still holds the attribute's old spelling.
form.addEventListener("input", ({ target }) => {
  const group = target.closest("[data-lost]");
  if (group) {
    const object = answers.objects[group.dataset.lost];
    object.lost = target.checked ? [...object.lost, target.value] : object.lost.filter((a) => a !== target.value);
    changed();
    return;
  }
  const owner = answers.objects.find(({ key }) => target.name.startsWith(`${key}_required.`));
  if (owner?.lost.includes(valueAt(answers, target.name))) owner.lost.push(target.value);
});
