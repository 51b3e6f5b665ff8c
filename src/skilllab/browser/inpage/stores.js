// What a page holds apart from its document: its storage, and what has been put in its fields.

import { elementOf } from "./snapshot.js";

/**
 * @typedef {object} Table An object store.
 * @property {string | string[] | null} keyPath
 * @property {boolean} autoIncrement
 * @property {[string, string | string[], IDBIndexParameters][]} indexes
 * @property {[unknown, unknown][] | null} rows Null if they are too many, or more than JSON holds.
 * @typedef {Record<string, {version: number, tables: Record<string, Table>}>} Databases
 * @typedef {{local: Record<string, string>, session: Record<string, string>, databases: Databases}} Stores
 */

const MOST_ROWS = 10_000;

/** @param {IDBRequest} request @returns {Promise<any>} */
const requested = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** A stored value as JSON. Throws if it cannot be made again from that. @param {any} value @returns {any} */
function packed(value) {
  if (value instanceof Date) return { $date: value.toISOString() };
  if (Array.isArray(value)) return value.map(packed);
  if (typeof value === "bigint") throw new TypeError();
  if (typeof value !== "object" || value === null) return value;
  if (Object.getPrototypeOf(value) !== Object.prototype) throw new TypeError();
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, packed(part)]));
}

/** @param {unknown} value */
const unpacked = (value) =>
  JSON.parse(JSON.stringify(value), (_, part) => (part?.$date ? new Date(part.$date) : part));

/** @param {IDBObjectStore} store @returns {Promise<Table>} */
async function readTable(store) {
  const indexes = Array.from(store.indexNames, (name) => {
    const { keyPath, unique, multiEntry } = store.index(name);
    return /** @type {Table["indexes"][0]} */ ([name, keyPath, { unique, multiEntry }]);
  });
  const table = { keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes, rows: null };
  if ((await requested(store.count())) > MOST_ROWS) return table;
  const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(requested));
  try {
    return { ...table, rows: packed(Array.from(keys, (key, at) => [key, values[at]])) };
  } catch {
    return table;
  }
}

/** @returns {Promise<Stores | null>} */
export async function readStores() {
  if (origin === "null") return null;
  /** @type {Databases} */
  const databases = {};
  for (const { name = "" } of await indexedDB.databases()) {
    /** @type {IDBDatabase} */
    const database = await requested(indexedDB.open(name));
    /** @type {Record<string, Table>} */
    const tables = {};
    for (const table of database.objectStoreNames) {
      tables[table] = await readTable(database.transaction(table).objectStore(table));
    }
    databases[name] = { version: database.version, tables };
    database.close();
  }
  return { local: { ...localStorage }, session: { ...sessionStorage }, databases };
}

/** @param {Record<string, string>} local @param {Record<string, string>} session */
const areasWith = (local, session) =>
  new Map([
    [localStorage, local],
    [sessionStorage, session],
  ]);

/** @param {IDBObjectStore} store @param {Table} table */
function putRows(store, { keyPath, rows }) {
  return /** @type {[IDBValidKey, unknown][]} */ (unpacked(rows ?? [])).map(([key, value]) =>
    keyPath === null ? store.put(value, key) : store.put(value),
  );
}

/**
 * Opens a database. One that is not there yet is made and filled before the page can open it.
 * @param {string} name @param {Databases[string]} wanted @returns {Promise<IDBDatabase>}
 */
function openDatabase(name, { version, tables }) {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const [title, table] of Object.entries(tables)) {
      const { keyPath, autoIncrement, indexes } = table;
      const store = opening.result.createObjectStore(title, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(...index);
      putRows(store, table);
    }
  };
  return requested(opening);
}

/** @param {string} name @param {Databases[string]} wanted */
async function writeDatabase(name, wanted) {
  const database = await openDatabase(name, wanted);
  for (const [title, table] of Object.entries(wanted.tables)) {
    if (!table.rows) continue;
    const store = database.transaction(title, "readwrite").objectStore(title);
    await Promise.all([store.clear(), ...putRows(store, table)].map(requested));
  }
  database.close();
}

/**
 * Gives a new document what a login stored, if it is of that origin. Each database is JSON text.
 * @param {string} wanted @param {Record<string, Record<string, string>>} stored
 */
export function seedStores(wanted, { local, session, databases = {} }) {
  if (location.origin !== wanted) return;
  for (const [area, items] of areasWith(local, session)) {
    for (const [key, item] of Object.entries(items)) area.setItem(key, area.getItem(key) ?? item);
  }
  for (const [name, text] of Object.entries(databases)) {
    openDatabase(name, JSON.parse(text)).then((database) => database.close());
  }
}

/** @param {Stores} stores */
export async function writeStores({ local, session, databases }) {
  for (const { name = "" } of await indexedDB.databases()) {
    if (!(name in databases)) indexedDB.deleteDatabase(name); // once the page lets go of it
  }
  for (const entry of Object.entries(databases)) await writeDatabase(...entry);
  for (const [area, items] of areasWith(local, session)) {
    area.clear();
    for (const item of Object.entries(items)) area.setItem(...item);
  }
}

/** Each field that a person can set, under a name that a copy of the page would give it too. */
function* namedControls() {
  /** @type {Map<string, number>} */
  const seen = new Map();
  const all = document.querySelectorAll("input:not([type=hidden], [type=file]), textarea, select");
  for (const control of /** @type {Iterable<HTMLInputElement>} */ (all)) {
    const kind = [control.type, control.name, control.ariaLabel, control.placeholder].join();
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    yield/** @type {const} */ ([`${kind},${seen.get(kind)}`, control]);
  }
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function entryIn(control) {
  if ("options" in control) return Array.from(control.selectedOptions, ({ value }) => value);
  return control.matches("[type=checkbox], [type=radio]") ? control.checked : control.value;
}

export function readEntries() {
  return Object.fromEntries(Array.from(namedControls(), ([name, c]) => [name, entryIn(c)]));
}

/** @param {ReturnType<typeof readEntries>} entries */
export function writeEntries(entries) {
  for (const [name, control] of namedControls()) {
    const entry = entries[name];
    if (entry === undefined || `${entry}` === `${entryIn(control)}`) continue;
    if (typeof entry === "boolean") control.checked = entry;
    else if (typeof entry === "string") control.value = entry;
    else for (const o of control.querySelectorAll("option")) o.selected = entry.includes(o.value);
    for (const type of ["input", "change"]) {
      control.dispatchEvent(new Event(type, { bubbles: true }));
    }
  }
}

/** Brings an element into view, and gives its box as fractions of that. @param {number} ref */
export function shareOfView(ref) {
  const element = elementOf(ref);
  if (!element) return null;
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const { left, top, width, height } = element.getBoundingClientRect();
  return [left / innerWidth, top / innerHeight, width / innerWidth, height / innerHeight];
}
