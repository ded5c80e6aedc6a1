const TIMEOUT_MS = 30_000;
const LONGEST_RETRY_MS = 15_000;

/** The server's reply, or null if the request is worth repeating. */
export async function post(url, body) {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: request.signal,
    });
    if (response.status >= 500 || [408, 429].includes(response.status)) return null;
    if (response.ok) return { ok: true, ...(await response.json()) };
    const message = `The server refused this (error ${response.status}). Your answers are still here.`;
    return { ok: false, message, ...(await response.json().catch(() => ({}))) };
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
  }
}

export function retryDelay(failures) {
  // The jitter keeps a crowd of workers from all returning at once after a restart.
  return Math.min(LONGEST_RETRY_MS, 1000 * 2 ** failures) * (0.5 + Math.random() / 2);
}
