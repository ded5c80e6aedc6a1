// The grounding form's cards: one for each initial object, then any that the interaction creates.

import { drawOnce, resize, untranslated } from "./elements.js";
import { answers, changed, forget, form, task } from "./task.js";

const INITIAL = [task.narration.primary, task.narration.secondary].filter(Boolean);
const FIXED_PLACES = [
  ["room", "In the room"],
  ["held", "Held by the actor"],
  ["worn", "Worn by the actor"],
  ["wielded", "Wielded by the actor"],
];

const addButton = document.getElementById("add-object");
const remains = (object) => object.fate !== "destroyed";
const objectOf = (element) => answers.objects[element.closest("[data-object]").dataset.object];

function nameOf(object) {
  const index = answers.objects.indexOf(object);
  return object.name.trim() || (INITIAL[index]?.name ?? `new object ${index + 1 - INITIAL.length}`);
}

/** Each is [value, label]. A label that quotes a name is left untranslated. */
function placesFor(object) {
  const starts = INITIAL.map(({ name }, index) => [
    `original:${answers.objects[index].key}`,
    answers.objects[index] === object ? "Where it started" : `Where “${name}” started`,
  ]);
  const holders = answers.objects
    .filter((other) => other !== object && remains(other))
    .flatMap((other) => [
      [`in:${other.key}`, `In “${nameOf(other)}”`],
      [`on:${other.key}`, `On “${nameOf(other)}”`],
    ]);
  const places = [...starts, ...FIXED_PLACES, ...holders];
  const chosen = places.some(([value]) => value === object.location);
  return chosen ? places : [[object.location, "Choose a place…"], ...places];
}

function drawPlaces(select, places) {
  const option = ([value, label]) => (label.includes("“") ? untranslated(new Option(label, value)) : new Option(label, value));
  drawOnce(select, places, () => select.replaceChildren(...places.map(option)));
}

function drawCard(card) {
  const object = objectOf(card);
  const before = INITIAL[card.dataset.object];
  drawPlaces(card.querySelector("select"), placesFor(object));
  if (!before) {
    card.setAttribute("aria-label", nameOf(object));
    card.querySelector("[data-remove]").setAttribute("aria-label", `Remove ${nameOf(object)}`);
    return;
  }
  if (remains(object)) object.fate = object.name === before.name ? "kept" : "renamed";
  card.classList.toggle("destroyed", !remains(object));
  card.querySelector("[data-destroyed]").checked = !remains(object);
  card.querySelector("[data-restore]").hidden = !remains(object) || object.description === before.description;
  for (const part of card.querySelectorAll("[data-if-remains]")) part.hidden = !remains(object);
}

export function drawObjects() {
  if (!addButton) return;
  const created = answers.objects.length - INITIAL.length;
  resize(document.getElementById("created"), ".object", created, "created-object", INITIAL.length);
  form.querySelectorAll("[data-object]").forEach(drawCard);
  addButton.disabled = answers.objects.filter(remains).length >= task.most_objects;
}

function addObject() {
  const { objects } = answers;
  let number = 1;
  while (objects.some(({ key }) => key === `new${number}`)) number++;
  objects.push({ key: `new${number}`, fate: "created", name: "", description: "", location: "", gained: [], lost: [] });
  changed();
  form.elements[`objects.${objects.length - 1}.name`].focus();
}

function removeObject(removed) {
  answers.objects = answers.objects.filter((object) => object !== removed);
  // The next new object may take this key, and must not inherit what was in or on this one.
  for (const object of answers.objects) {
    if ([`in:${removed.key}`, `on:${removed.key}`].includes(object.location)) object.location = "";
  }
  document.getElementById("created").replaceChildren();
  forget(`objects.${answers.objects.length}.`);
  changed();
  addButton.focus();
}

/** Through the browser's own editing, so that Ctrl+Z brings back what was typed. */
function restoreDescription(index) {
  const area = form.elements[`objects.${index}.description`];
  area.focus();
  area.select();
  document.execCommand("insertText", false, INITIAL[index].description);
}

addButton?.addEventListener("click", addObject);

form.addEventListener("click", ({ target }) => {
  if (target.closest("[data-remove]")) removeObject(objectOf(target));
  else if (target.closest("[data-restore]")) restoreDescription(target.closest("[data-object]").dataset.object);
});

form.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-destroyed]")) return;
  objectOf(target).fate = target.checked ? "destroyed" : "kept";
  changed();
});
