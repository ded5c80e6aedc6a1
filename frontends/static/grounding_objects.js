// The grounding form's list of objects: the initial two, then any that the interaction creates.

import { answers, changed, forget, form, task } from "./task.js";

const INITIAL = [task.narration.primary, task.narration.secondary];
const FIXED_PLACES = [
  ["room", "In the room"],
  ["held", "Held by the actor"],
  ["worn", "Worn by the actor"],
  ["wielded", "Wielded by the actor"],
];

const { objects } = answers;
const addButton = document.getElementById("add-object");
const remains = (object) => object.fate !== "destroyed";

function nameOf(object) {
  const index = objects.indexOf(object);
  if (object.fate === "kept") return INITIAL[index].name;
  return object.name.trim() || (INITIAL[index]?.name ?? `new object ${index - 1}`);
}

function placesFor(object) {
  const starts = INITIAL.map(({ name }, index) => [
    `original:${objects[index].key}`,
    objects[index] === object ? "Where it started" : `Where “${name}” started`,
  ]);
  const holders = objects
    .filter((other) => other !== object && remains(other))
    .flatMap((other) => [
      [`in:${other.key}`, `In “${nameOf(other)}”`],
      [`on:${other.key}`, `On “${nameOf(other)}”`],
    ]);
  const places = [...starts, ...FIXED_PLACES, ...holders];
  const chosen = places.some(([value]) => value === object.location);
  return chosen ? places : [[object.location, "Choose a place…"], ...places];
}

function drawPlaces(select, object) {
  const places = placesFor(object);
  const shown = [...select.options].map(({ value, textContent }) => [value, textContent]);
  if (JSON.stringify(shown) === JSON.stringify(places)) return;
  select.replaceChildren(...places.map(([value, label]) => new Option(label, value)));
}

function drawCreated(list) {
  const template = document.getElementById(list.dataset.created).innerHTML;
  for (let index = INITIAL.length + list.childElementCount; index < objects.length; index++) {
    list.insertAdjacentHTML("beforeend", template.replaceAll("INDEX", index));
  }
}

export function drawObjects() {
  if (!addButton) return;
  form.querySelectorAll("[data-created]").forEach(drawCreated);
  for (const part of form.querySelectorAll("[data-object]")) {
    const object = objects[part.dataset.object];
    part.hidden = !remains(object);
    part.querySelector(".label").textContent = nameOf(object);
    const select = part.querySelector("select");
    if (select) drawPlaces(select, object);
  }
  for (const part of form.querySelectorAll("[data-if-renamed]")) {
    part.hidden = objects[part.dataset.ifRenamed].fate !== "renamed";
  }
  for (const button of form.querySelectorAll("[data-remove-object]")) {
    button.ariaLabel = `Remove ${nameOf(objects[button.dataset.removeObject])}`;
  }
  for (const note of form.querySelectorAll("[data-if-nothing-remains]")) note.hidden = objects.some(remains);
  addButton.disabled = objects.filter(remains).length >= task.most_objects;
}

addButton?.addEventListener("click", () => {
  let number = 1;
  while (objects.some(({ key }) => key === `new${number}`)) number++;
  objects.push({ key: `new${number}`, fate: "created", name: "", description: "", location: "", gained: [], lost: [] });
  changed();
  form.elements[`objects.${objects.length - 1}.name`].focus();
});

form.addEventListener("click", ({ target }) => {
  if (!target.dataset.removeObject) return;
  const [{ key }] = objects.splice(target.dataset.removeObject, 1);
  // The next new object may take this key, and must not inherit what was in or on this one.
  for (const object of objects) {
    if ([`in:${key}`, `on:${key}`].includes(object.location)) object.location = "";
  }
  for (const list of form.querySelectorAll("[data-created]")) list.replaceChildren();
  forget(`objects.${objects.length}.`);
  changed();
  addButton.focus();
});
