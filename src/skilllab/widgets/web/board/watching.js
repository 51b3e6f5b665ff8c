/**
 * Gives a function that asks for a refresh. Refreshes go one at a time, with a pause after each,
 * and wait until the element can be seen. One that returns true is followed by another.
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 * @param {number} pauseMs
 * @param {() => Promise<boolean | void>} refresh
 */
export function whileSeen(element, signal, pauseMs, refresh) {
  let inView = false;
  let isWanted = false;
  let isBusy = false;
  async function proceed() {
    if (isBusy || !isWanted || !inView || document.hidden || signal.aborted) return;
    [isBusy, isWanted] = [true, false];
    if (await refresh().catch(() => false)) isWanted = true;
    await new Promise((resume) => setTimeout(resume, pauseMs));
    isBusy = false;
    proceed();
  }
  const observer = new IntersectionObserver((entries) => {
    inView = entries[entries.length - 1].isIntersecting;
    proceed();
  });
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
  document.addEventListener("visibilitychange", proceed, { signal });
  return () => {
    isWanted = true;
    proceed();
  };
}
