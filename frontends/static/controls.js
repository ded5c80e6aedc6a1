// A control's name is a dotted path into the answers. A radio button's value is JSON.

export function valueAt(answers, name) {
  return name.split(".").reduce((parent, step) => parent[step], answers);
}

export function readControl(control, answers) {
  const path = control.name.split(".");
  const key = path.pop();
  const parent = path.length ? valueAt(answers, path.join(".")) : answers;
  parent[key] = control.type === "radio" ? JSON.parse(control.value) : control.value;
}

export function writeControls(form, answers) {
  for (const control of form.querySelectorAll(":is(input, select, textarea)[name]")) {
    const value = valueAt(answers, control.name);
    if (control.type === "radio") control.checked = JSON.parse(control.value) === value;
    else if (control.value !== value) control.value = value;
  }
}

/** So that no part of an answer is out of sight. They never shrink, which would move the page. */
export function growTextAreas(form) {
  for (const area of form.querySelectorAll("textarea")) {
    const unseen = area.scrollHeight - area.clientHeight;
    if (unseen > 0) area.style.height = `${area.offsetHeight + unseen}px`;
  }
}
