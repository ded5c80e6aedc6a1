// Marks the page if this browser can run the forms. One too old to read this leaves the warning on show.

if (
  Element.prototype.replaceChildren &&
  String.prototype.replaceAll &&
  CSS.supports("inset", "0") &&
  CSS.supports("selector(:where(a))")
) {
  document.documentElement.classList.add("capable");
}
