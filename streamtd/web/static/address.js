// All that the page shows is set by the hash of its URL, so any view can be linked to.

const NAMES = ["q", "scope", "status", "verdict", "page", "id"];

export function current() {
  const hash = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(NAMES.map((name) => [name, hash.get(name) ?? ""]));
}

export function query(changes = {}) {
  return new URLSearchParams(Object.entries({ ...current(), ...changes }).filter(([, value]) => value));
}

export const link = (changes) => `#${query(changes)}`;
