// Changing the answers from the picture: a press leads to the thing's control, and a drag moves the thing.

import { answers, changed, form } from "./task.js";

const preview = document.getElementById("preview");
const indexOf = (figure) => answers.objects.findIndex(({ key }) => key === figure.dataset.objectKey);
let dragged = null;

function controlFor(target, figure) {
  const index = indexOf(figure);
  const field = (name) => form.querySelector(`[data-field="${name}"]`);
  const tag = target.closest(".badge");
  if (target.closest(".before") && target.closest(".place")) return field("held").querySelector(":checked");
  if (tag?.matches("del")) return field(`objects.${index}.lost`).querySelector(":checked");
  if (tag || index < 0) {
    const list = field(tag?.matches("ins") ? `objects.${index}.gained` : `${figure.dataset.objectKey}_required`);
    const chips = [...(list?.querySelectorAll("input") ?? [])];
    return chips.find(({ value }) => value === tag?.dataset.attribute) ?? list?.querySelector(".chips > button");
  }
  if (answers.objects[index].fate === "destroyed") return form.querySelector(`[data-object="${index}"] [data-destroyed]`);
  const part = target.closest(".place") ? "location" : target.closest("strong") ? "name" : "description";
  return form.elements[`objects.${index}.${part}`];
}

function dropSpot(place, key) {
  const spot = Object.assign(document.createElement("span"), { textContent: place });
  spot.dataset.location = `${place}:${key}`;
  return spot;
}

function makeMovable() {
  if (!answers.objects.length) return;
  for (const zone of preview.querySelectorAll(".after .zone")) {
    zone.dataset.location = zone.matches(".actor") ? "held" : "room";
  }
  for (const figure of preview.querySelectorAll(".after .figure")) {
    const spots = Object.assign(document.createElement("span"), { className: "spots" });
    spots.append(dropSpot("in", figure.dataset.objectKey), dropSpot("on", figure.dataset.objectKey));
    figure.append(spots);
    figure.draggable = true;
  }
}

preview.addEventListener("drawn", makeMovable);
makeMovable();

preview.addEventListener("click", ({ target }) => {
  const figure = target.closest(".figure");
  if (figure) controlFor(target, figure)?.focus();
});

preview.addEventListener("dragstart", ({ target, dataTransfer }) => {
  dragged = target.closest?.("[draggable]");
  if (!dragged) return;
  dataTransfer.setData("application/x-useevents-object", dragged.dataset.objectKey);
  dragged.classList.add("dragged");
  dragged.closest(".picture").classList.add("dragging");
});

preview.addEventListener("dragover", (event) => {
  if (dragged && event.target.closest("[data-location]")) event.preventDefault();
});

preview.addEventListener("drop", (event) => {
  event.preventDefault();
  const object = answers.objects[indexOf(dragged)];
  if (!object) return;
  object.location = event.target.closest("[data-location]").dataset.location;
  changed();
});

preview.addEventListener("dragend", () => {
  dragged?.classList.remove("dragged");
  dragged?.closest(".picture").classList.remove("dragging");
  dragged = null;
});
