// Counts the characters that are pasted or dragged in from outside the page. No keystroke is recorded.

const squeeze = (text) => text.replace(/\s+/g, "").toLowerCase();

/** Adds to `work.pasted`. `work.copied` holds the field that was last cut or copied from. */
export function countOutsidePastes(form, work, save) {
  function remember({ target }) {
    work.copied = target.value ?? String(getSelection());
    save();
  }

  function count({ target, clipboardData, dataTransfer }) {
    if (!target.matches?.("textarea, input[type=text]")) return;
    const text = (clipboardData ?? dataTransfer).getData("text/plain");
    const onPage = [work.copied, document.body.innerText, ...[...form.elements].map(({ value }) => value ?? "")];
    if (onPage.some((source) => squeeze(source).includes(squeeze(text)))) return;
    work.pasted += [...text].length;
    save();
  }

  for (const type of ["copy", "cut"]) document.addEventListener(type, remember);
  for (const type of ["paste", "drop"]) form.addEventListener(type, count);
}
