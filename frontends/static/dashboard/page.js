// What every dashboard page does: filters, forms that post, and staying up to date.

import { getPage, post, toast } from "./server.js";

const LIVE_MS = 5000;
// A slow page is fetched less often, so that watching it takes a small share of the server's time.
const REST_FACTOR = 10;
const main = document.querySelector("main");

export function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

async function refresh() {
  const fresh = await getPage(location.href);
  const links = () => [...main.querySelectorAll("a, button")];
  const focused = links().indexOf(document.activeElement);
  document.getElementById("waiting").replaceWith(fresh.getElementById("waiting"));
  main.replaceChildren(...fresh.querySelector("main").childNodes);
  localiseTimes(main);
  links()[focused]?.focus({ preventScroll: true });
}

async function stayLive() {
  const started = performance.now();
  if (!document.hidden && getSelection().isCollapsed) {
    await refresh().catch(() => {
      const light = main.querySelector(".live");
      light.classList.add("bad");
      light.textContent = "Out of date: the server does not answer";
    });
  }
  setTimeout(stayLive, Math.max(LIVE_MS, REST_FACTOR * (performance.now() - started)));
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

// A name that ends in [] is a list. A file goes as base64, beside its name.
async function bodyOf(form, submitter) {
  const body = {};
  for (const [name, value] of new FormData(form, submitter)) {
    if (value instanceof File) Object.assign(body, { file_name: value.name, [name]: await base64(value) });
    else if (name.endsWith("[]")) (body[name.slice(0, -2)] ??= []).push(value);
    else body[name] = value;
  }
  return body;
}

// Proxies log addresses, so a worker's name, which may be their Prolific id, goes there as their pseudonym.
async function filterBy(form, field) {
  const query = new URLSearchParams(new FormData(form));
  query.set(field.name, (await post("/dashboard/workers/pseudonym", { name: field.value })).pseudonym);
  location.assign(`?${query}`);
}

main.addEventListener("submit", async (event) => {
  const form = event.target;
  const named = form.querySelector("[data-names-worker]");
  if (!form.dataset.post && !named?.value) return;
  event.preventDefault();
  try {
    if (named) return await filterBy(form, named);
    const { message } = await post(form.dataset.post, await bodyOf(form, event.submitter));
    await refresh();
    toast(message);
  } catch (error) {
    toast(error.message, true);
  }
});

main.addEventListener("change", ({ target }) => {
  if (target.matches("[data-filter] *")) target.form.requestSubmit();
  if (target.matches("[data-tick-all]")) {
    for (const box of target.form.querySelectorAll("tbody input:enabled")) box.checked = target.checked;
  }
});

localiseTimes(main);
if ("live" in main.dataset) setTimeout(stayLive, LIVE_MS);
