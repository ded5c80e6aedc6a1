// Talking to the study's server, and saying how it went.

const TOAST_MS = 5000;
let toastTimer;

// The cookie is sent only under this path. entry.js leads a typed address back to it.
const home = /^\/dashboard\/at-\w+/.exec(location.pathname)?.[0] ?? "/dashboard";
localStorage.setItem("useevents-dashboard", home);

// A problem stays up until the next message, or a click.
export function toast(message, isProblem = false) {
  const box = document.getElementById("toast");
  clearTimeout(toastTimer);
  box.textContent = message;
  box.classList.toggle("bad", isProblem);
  box.onclick = () => toast("");
  if (!isProblem) toastTimer = setTimeout(() => (box.textContent = ""), TOAST_MS);
}

async function send(url, options) {
  const address = url.replace(/^\/dashboard(?!\/at-)/, home);
  // The content type makes the server explain a refusal as JSON.
  const response = await fetch(address, { headers: { "Content-Type": "application/json" }, ...options }).catch(() => {
    throw new Error("The server cannot be reached. Check that 'useevents serve' is running, then try again.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  const message = refusal.message ?? `The server answered ${response.status}. Its terminal may say why.`;
  throw Object.assign(new Error(message), { isStale: response.status === 409 });
}

export const post = async (url, body) => (await send(url, { method: "POST", body: JSON.stringify(body) })).json();
export const getJson = async (url) => (await send(url)).json();
export const getPage = async (url) => new DOMParser().parseFromString(await (await send(url)).text(), "text/html");
