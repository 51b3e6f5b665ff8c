/** The seed in the address, as in `/?seed=3`. Anything but a whole number counts as 0. */
export const SEED = Number(new URLSearchParams(location.search).get("seed")) >>> 0;

/**
 * Numbers from 0 up to 1: a counter, scrambled.
 * @param {number} seed
 */
export function randomNumbers(seed) {
  const scramble = (/** @type {number} */ bits) => {
    const once = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return (twice ^ (twice >>> 16)) >>> 0;
  };
  let counter = scramble(seed + 1);
  return () => scramble(counter++) / 2 ** 32;
}
