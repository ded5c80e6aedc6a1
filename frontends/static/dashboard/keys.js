// The Latin letter that a key stands for. Under another alphabet, that is the one at its place on the keyboard.
export function letterOf(event) {
  if (/^[a-z]$/i.test(event.key)) return event.key.toLowerCase();
  // Hebrew has an apostrophe at W. Other punctuation is left alone, since Dvorak has some on letters' keys.
  return /^([^ -~]|')$/u.test(event.key) ? (/^Key([A-Z])$/.exec(event.code)?.[1].toLowerCase() ?? null) : null;
}
