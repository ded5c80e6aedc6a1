// Small changes to the page. A browser's translation rewrites text and wraps it in elements of its own, so
// nothing here reads text back, and a click is matched with `closest`.

const lastDrawn = new WeakMap();

/** Call `draw` unless the element shows `content` already. */
export function drawOnce(element, content, draw) {
  const signature = JSON.stringify(content);
  if (lastDrawn.get(element) === signature) return;
  lastDrawn.set(element, signature);
  draw();
}

/** Grow or shrink a run of children in place, so that the focused one keeps its focus. */
export function resize(parent, selector, count, templateId, firstIndex = 0) {
  const found = [...parent.querySelectorAll(selector)];
  found.splice(count).forEach((element) => element.remove());
  while (found.length < count) {
    const copy = document.createElement("template");
    copy.innerHTML = document.getElementById(templateId).innerHTML.replaceAll("INDEX", firstIndex + found.length);
    found.push(parent.insertBefore(copy.content.firstElementChild, parent.querySelector(":scope > button")));
  }
  return found;
}

export function setFlag(element, name, on) {
  if (on) element.setAttribute(name, "true");
  else element.removeAttribute(name);
}

/** Text as nodes in which translation spares {actor} and whatever is in “quotes”. */
export function keepQuoted(text) {
  const spared = (textContent) => Object.assign(document.createElement("span"), { textContent });
  return text
    .split(/(“[^“”]*”|\{actor\})/)
    .map((part, index) => (index % 2 ? untranslated(spared(part)) : part))
    .filter(Boolean);
}

export function untranslated(element) {
  element.setAttribute("translate", "no");
  return element;
}
