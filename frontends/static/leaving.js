// The Skip and Finish panels close on Escape, or on a press anywhere else.

const openPanels = () => [...document.querySelectorAll(".leaving details[open]")];

document.addEventListener("click", ({ target }) => {
  for (const panel of openPanels()) panel.open = panel.contains(target);
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const panel of openPanels()) {
    panel.open = false;
    panel.querySelector("summary").focus();
  }
});
