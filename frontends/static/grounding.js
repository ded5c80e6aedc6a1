import { drawAttributes } from "./grounding_attributes.js";
import { drawObjects } from "./grounding_objects.js";
import { answers, form, start } from "./task.js";

start(() => {
  const invalid = answers.valid === false;
  for (const part of form.querySelectorAll("[data-if-valid]")) part.hidden = invalid;
  for (const part of form.querySelectorAll("[data-if-invalid]")) part.hidden = !invalid;
  drawObjects();
  drawAttributes();
});
