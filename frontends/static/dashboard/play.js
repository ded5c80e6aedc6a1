// The play page. The server keeps the game and draws it; this sends moves and fetches the new turns.

import { getPage, post, toast } from "./server.js";

function onSubmit(id, send) {
  const form = document.getElementById(id);
  form?.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector("button");
    button.disabled = true;
    await send(form).catch((error) => toast(error.message, true));
    button.disabled = false;
  });
}

onSubmit("start", async (form) => {
  const { game } = await post("/dashboard/play/start", { seat: form.elements.seat.value });
  location.assign(`?game=${game}`);
});

document.querySelector("[name=model]")?.addEventListener("change", ({ target }) => {
  target.form.elements.graph.checked = "readsGraphs" in target.selectedOptions[0].dataset;
});

onSubmit("move", async (form) => {
  const { action, model, graph, constrained } = form.elements;
  const thinking = document.getElementById("thinking");
  thinking.textContent = "Thinking… A model's first turn also loads it.";
  action.readOnly = true;
  try {
    await post("/dashboard/play/move", {
      game: form.dataset.game,
      action: action.value,
      model: model.value,
      graph: graph.checked,
      constrained: constrained.checked,
    });
  } finally {
    thinking.textContent = "";
    action.readOnly = false;
  }
  action.value = "";
  toast("");
  const fresh = await getPage(location.href);
  const turns = document.getElementById("turns");
  turns.append(...[...fresh.getElementById("turns").children].slice(turns.children.length));
  fresh.querySelector("#now details").open = document.querySelector("#now details").open;
  document.getElementById("now").replaceWith(fresh.getElementById("now"));
  action.focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
});
