/** The seed in the address, as in `/?seed=3`. Anything but a whole number counts as 0. */
export const SEED = Number(new URLSearchParams(location.search).get("seed")) >>> 0;
