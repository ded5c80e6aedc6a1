// A page whose message may change asks again now and then, and moves on only once it has.

const PAUSE_MS = 10_000;
const { url, cause } = document.getElementById("watch").dataset;

async function lookAgain() {
  const response = await fetch(url).catch(() => null);
  const now = response?.headers.get("X-Refusal");
  // A proxy's error is no news.
  if (now ? now !== cause : response?.ok) location.replace(response.url);
  else setTimeout(lookAgain, PAUSE_MS);
}

setTimeout(lookAgain, PAUSE_MS);
