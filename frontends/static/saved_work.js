// Unsubmitted work, kept in the browser. Storage may be full or switched off; the form works without it.

const FORMAT_VERSION = 1;
const REMINDER_SECONDS = 7 * 24 * 3600;

export function savedWork(key) {
  if (!key) return { news() {}, save: () => true, clear() {} };
  const name = `useevents.v${FORMAT_VERSION}.${key}`;
  let known = null;

  // The cookie tells the server that this browser has text for the item, so that the link leads back to it.
  function remind(seconds) {
    attempt(() => (document.cookie = `unfinished-${key}=1; Path=/; Max-Age=${seconds}; SameSite=Lax`));
  }

  return {
    /** What another tab or an earlier visit left: null if it cleared the work, undefined if nothing is new. */
    news() {
      const text = attempt(() => localStorage.getItem(name));
      if (text === known) return undefined;
      known = text;
      return attempt(() => JSON.parse(text));
    },
    save(work) {
      const text = JSON.stringify(work);
      if (attempt(() => localStorage.setItem(name, text)) === null) return false;
      if (known === null) remind(REMINDER_SECONDS);
      known = text;
      return true;
    },
    clear() {
      attempt(() => localStorage.removeItem(name));
      known = null;
      remind(0);
    },
  };
}

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
