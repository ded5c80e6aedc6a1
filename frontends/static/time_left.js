import { drawOnce } from "./elements.js";

const WARNING_MINUTES = 3;

export function showTimeLeft(seconds) {
  const timer = document.getElementById("time-left");
  if (!timer) return;
  const deadline = Date.now() + seconds * 1000;
  function tick() {
    const minutes = Math.ceil((deadline - Date.now()) / 60_000);
    const amount = minutes >= 120 ? `${Math.floor(minutes / 60)} hours` : `${minutes} min`;
    const text = minutes > 0 ? `${amount} left` : "Time is up";
    drawOnce(timer, text, () => (timer.textContent = text));
    timer.classList.toggle("warn", minutes <= WARNING_MINUTES);
    document.getElementById("overdue").hidden = minutes > 0;
  }
  tick();
  setInterval(tick, 5000);
}
