// IndexedDB, as JSON in the shape of Playwright's storage state. Its form has no maps, sets or blobs, so we add those.

/**
 * @typedef {{keyPath?: string, keyPathArray?: string[]}} SavedKeyPath
 * @typedef {SavedKeyPath & {name: string, multiEntry: boolean, unique: boolean}} SavedIndex
 * @typedef {{key?: any, keyEncoded?: any, value?: any, valueEncoded?: any}} SavedRecord
 * @typedef {SavedKeyPath & {name: string, autoIncrement: boolean, indexes: SavedIndex[], records: SavedRecord[]}} SavedStore
 * @typedef {{name: string, version: number, stores: SavedStore[]}} SavedDatabase
 */

const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    request.addEventListener("blocked", () => reject(new Error("another tab has it open")));
  });
}

/** @param {Set<string>} leftOut Is told of each kind of value that cannot be saved. */
async function savedDatabases(leftOut) {
  /** @type {SavedDatabase[]} */
  const databases = [];
  for (const { name = "" } of await indexedDB.databases()) {
    const database = await resultOf(indexedDB.open(name));
    const stores = [];
    for (const storeName of database.objectStoreNames)
      stores.push(
        await savedStore(database.transaction(storeName).objectStore(storeName), leftOut),
      );
    databases.push({ name, version: database.version, stores });
    database.close();
  }
  return databases;
}

/**
 * @param {IDBObjectStore} store
 * @param {Set<string>} leftOut
 * @returns {Promise<SavedStore>}
 */
async function savedStore(store, leftOut) {
  const pathOf = (/** @type {IDBObjectStore | IDBIndex} */ { keyPath }) =>
    Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };
  const indexes = [...store.indexNames].map((name) => {
    const index = store.index(name);
    return { name, ...pathOf(index), multiEntry: index.multiEntry, unique: index.unique };
  });
  const [keys, values] = await Promise.all([
    resultOf(store.getAllKeys()),
    resultOf(store.getAll()),
  ]);
  const records = [];
  for (const [place, value] of values.entries()) {
    /** @type {SavedRecord} */
    const record = { valueEncoded: await encoded(value, new Map(), leftOut) };
    if (store.keyPath === null) record.keyEncoded = await encoded(keys[place], new Map(), leftOut);
    records.push(record);
  }
  const { name, autoIncrement } = store;
  return { name, autoIncrement, ...pathOf(store), indexes, records };
}

/** @param {SavedDatabase} saved */
async function restoreDatabase({ name, version, stores }) {
  await resultOf(indexedDB.deleteDatabase(name));
  const opening = indexedDB.open(name, version);
  /** @type {unknown} */
  let fault;
  opening.onupgradeneeded = () => {
    try {
      for (const store of stores) restoreStore(opening.result, store);
    } catch (error) {
      fault = error;
    }
  };
  (await resultOf(opening)).close();
  if (fault) throw fault;
}

/**
 * @param {IDBDatabase} database
 * @param {SavedStore} saved
 */
function restoreStore(database, saved) {
  const store = database.createObjectStore(saved.name, {
    autoIncrement: saved.autoIncrement,
    keyPath: saved.keyPathArray ?? saved.keyPath,
  });
  for (const index of saved.indexes ?? [])
    store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
  for (const record of saved.records) {
    const value = "valueEncoded" in record ? decoded(record.valueEncoded, new Map()) : record.value;
    const key = "keyEncoded" in record ? decoded(record.keyEncoded, new Map()) : record.key;
    store.put(value, store.keyPath === null ? key : undefined);
  }
}

/** @param {Uint8Array} bytes */
function base64Of(bytes) {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {string} base64 */
function bufferOf(base64) {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;
}

/**
 * @param {any} value
 * @param {Map<object, number>} ids Of the objects that have been met, since one may hold itself.
 * @param {Set<string>} leftOut
 * @returns {Promise<unknown>}
 */
async function encoded(value, ids, leftOut) {
  if (Object.is(value, -0)) return { v: "-0" };
  if (typeof value === "string" || typeof value === "boolean" || Number.isFinite(value))
    return value;
  if (typeof value === "bigint") return { bi: String(value) };
  if (value === null || typeof value !== "object") return { v: String(value) };
  if (ids.has(value)) return { ref: ids.get(value) };
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof ArrayBuffer) return { ab: { b: base64Of(new Uint8Array(value)) } };
  for (const [k, kind] of Object.entries(TYPED_ARRAYS)) {
    if (!(value instanceof kind)) continue;
    const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    return { ta: { b: base64Of(bytes), k } };
  }
  if (value instanceof Blob) {
    const b = base64Of(new Uint8Array(await value.arrayBuffer()));
    return { blob: { b, type: value.type, name: value instanceof File ? value.name : undefined } };
  }
  const isPlain = Object.getPrototypeOf(value) === Object.prototype;
  const listKey = Array.isArray(value)
    ? "a"
    : value instanceof Set
      ? "set"
      : value instanceof Map
        ? "map"
        : null;
  if (!isPlain && !listKey) {
    leftOut.add(value.constructor.name);
    return { v: "undefined" };
  }
  const id = ids.size + 1;
  ids.set(value, id);
  const parts = [];
  if (listKey) {
    for (const item of value) parts.push(await encoded(item, ids, leftOut));
    return { [listKey]: parts, id };
  }
  for (const [k, item] of Object.entries(value))
    parts.push({ k, v: await encoded(item, ids, leftOut) });
  return { o: parts, id };
}

/**
 * @param {any} saved
 * @param {Map<number, unknown>} objects By their ids.
 * @returns {any}
 */
function decoded(saved, objects) {
  if (saved === null || typeof saved !== "object") return saved;
  if ("ref" in saved) return objects.get(saved.ref);
  if (saved.v === "undefined") return undefined;
  if ("v" in saved) return saved.v === "null" ? null : Number(saved.v);
  if ("bi" in saved) return BigInt(saved.bi);
  if ("d" in saved) return new Date(saved.d ?? NaN);
  if ("r" in saved) return new RegExp(saved.r.p, saved.r.f);
  if ("ab" in saved) return bufferOf(saved.ab.b);
  if ("ta" in saved) return new (Reflect.get(TYPED_ARRAYS, saved.ta.k))(bufferOf(saved.ta.b));
  if ("blob" in saved) {
    const { b, type, name } = saved.blob;
    return name === undefined
      ? new Blob([bufferOf(b)], { type })
      : new File([bufferOf(b)], name, { type });
  }
  /** @type {any} */
  const made = "a" in saved ? [] : "set" in saved ? new Set() : "map" in saved ? new Map() : {};
  objects.set(saved.id, made);
  for (const item of saved.a ?? []) made.push(decoded(item, objects));
  for (const item of saved.set ?? []) made.add(decoded(item, objects));
  for (const pair of saved.map ?? []) made.set(...decoded(pair, objects));
  for (const { k, v } of saved.o ?? []) made[k] = decoded(v, objects);
  return made;
}
