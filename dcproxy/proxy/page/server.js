// Asks the proxy. The responses for the latest query are kept, so that changing the topic needs no request.

let credentials = {};
let kept = { search: "", responses: new Map() };

async function get(route, parameters) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const response = await fetch(`${route}?${query}`, { headers: credentials }).catch(() => {
    throw new Error("The proxy cannot be reached. Check your connection and that it is running.");
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  const message = body?.error ?? `The server answered with status ${response.status}.`;
  throw Object.assign(new Error(message), { needsKey: [401, 403].includes(response.status) });
}

export const about = (index) => get("about", { index });

/** Without a preset, the configured method classifies. */
export function search({ q, index }, preset, explain = false) {
  const [asked, variant] = [JSON.stringify([q, index]), `${preset} ${explain}`];
  if (kept.search !== asked) kept = { search: asked, responses: new Map() };
  const { responses } = kept;
  if (!responses.has(variant)) {
    responses.set(variant, get("search", { q, index, preset, explain }));
    responses.get(variant).catch(() => responses.delete(variant));
  }
  return responses.get(variant);
}

export function forget() {
  kept.responses.clear();
}

export function useKey(header, value) {
  credentials = { [header]: value };
}
