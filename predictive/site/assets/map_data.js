// Fetches the nodes and links of the argument map. pages/argument_map.py writes the files.
import { fetchJson, siteRoot } from "./dom.js";

const SHARD_RECORD_COUNT = 50;
const LINK_FILE_LENGTH = 500;

const filesByPath = new Map();

// Fetch each file once. A failure is not cached, so that the next action retries it.
function loadFile(path) {
  if (!filesByPath.has(path)) {
    const promise = fetchJson(new URL(`map/${path}.json`, siteRoot));
    promise.catch(() => filesByPath.delete(path));
    filesByPath.set(path, promise);
  }
  return filesByPath.get(path);
}

function loadShard(key) {
  const [, prefix, suffix] = key.match(/^([^#@]*)-([^#@]*)/);
  const isNumber = /^\d+$/.test(suffix);
  const group = isNumber ? Math.floor(suffix / SHARD_RECORD_COUNT) : suffix.slice(0, 4);
  return loadFile(`nodes/${encodeURIComponent(`${prefix}-${group}`)}`);
}

// Return the id of the record or part with the node key `key`, or the name of the check.
export const getNodeId = (key) => key.slice(key.indexOf("@") + 1);

export async function loadNode(key) {
  const node = (await loadShard(key))[key];
  if (!node) throw new Error(`${getNodeId(key)} is missing: the site may have been rebuilt`);
  return node;
}

// Return the key for `text` in any letter case and zero padding, or undefined if there is none.
export async function resolveKey(text) {
  const match = text.trim().match(/^([^#@\s]+?)[-\s]*(\d+|tmp\w+)([#@].*)?$/i);
  if (!match) return undefined;
  const key = `${match[1].toUpperCase()}-${match[2].toLowerCase()}${match[3] ?? ""}`;
  const shard = await loadShard(key).catch((error) => {
    if (error.message.startsWith("HTTP 404")) return {};
    throw error;
  });
  const normalize = (name) => name.toLowerCase().replace(/-0*/, "-");
  return key in shard ? key : Object.keys(shard).find((name) => normalize(name) === normalize(key));
}

// Return the links of `group` from index `start` to `end`, which must be in the same file.
export async function loadLinks(group, start, end) {
  if (end <= group.links.length) return group.links.slice(start, end);
  const fileIndex = Math.floor(start / LINK_FILE_LENGTH);
  const offset = fileIndex * LINK_FILE_LENGTH;
  return (await loadFile(`${group.file}-${fileIndex}`)).slice(start - offset, end - offset);
}
