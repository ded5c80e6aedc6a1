const WARNING_MINUTES = 3;

export function showTimeLeft(element, seconds) {
  const deadline = Date.now() + seconds * 1000;
  function tick() {
    const minutes = Math.ceil((deadline - Date.now()) / 60_000);
    const amount = minutes >= 120 ? `${Math.floor(minutes / 60)} hours` : `${minutes} min`;
    element.textContent = minutes > 0 ? `${amount} left` : "Time is up";
    element.classList.toggle("warn", minutes <= WARNING_MINUTES);
  }
  tick();
  setInterval(tick, 5000);
}
