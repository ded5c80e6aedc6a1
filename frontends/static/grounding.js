import { drawAttributes } from "./grounding_attributes.js";
import { drawObjects } from "./grounding_objects.js";
import "./grounding_picture.js";
import { answers, form, start } from "./task.js";

function show(selector, shown) {
  for (const part of form.querySelectorAll(selector)) part.hidden = !shown;
}

start(() => {
  show("[data-if-valid]", answers.valid !== false);
  show("[data-if-invalid]", answers.valid === false);
  show("[data-if-no-context]", !answers.uses_context);
  if (answers.uses_context || answers.alternate) document.getElementById("retelling").open = true;
  drawObjects();
  drawAttributes();
});
