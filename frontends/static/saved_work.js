// Unsubmitted work, kept in the browser. Storage may be full or switched off; the form works without it.

const FORMAT_VERSION = 1;

export function savedWork(key) {
  const name = `useevents.v${FORMAT_VERSION}.${key}`;
  return {
    load: () => attempt(() => JSON.parse(localStorage.getItem(name))),
    save: (work) => attempt(() => localStorage.setItem(name, JSON.stringify(work))) !== null,
    clear: () => attempt(() => localStorage.removeItem(name)),
  };
}

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
