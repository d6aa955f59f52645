// Asks `dcproxy curate`. The token comes in the address, and moves from there into the tab's storage.

export function takeToken() {
  const token = location.hash.match(/^#token=([\w-]+)/)?.[1];
  if (!token) return;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", "#topics");
}

export async function call(route, given = {}) {
  const headers = { "Content-Type": "application/json", "X-Dcproxy-Token": sessionStorage.getItem("token") ?? "" };
  // Under the page's own referrer policy, some browsers would send `Origin: null`.
  const request = { method: "POST", headers, body: JSON.stringify(given), referrerPolicy: "same-origin" };
  const response = await fetch(`api/${route}`, request).catch(() => {
    throw new Error("dcproxy curate cannot be reached. Is it still running?");
  });
  const body = await response.json().catch(() => null);
  if (response.ok) return body;
  throw new Error(body?.error ?? `The server answered with status ${response.status}.`);
}
