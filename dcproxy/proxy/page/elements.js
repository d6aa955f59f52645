// Builds elements. Strings only ever become text nodes, and only http(s) addresses become links.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function webAddress(text) {
  try {
    const url = new URL(text);
    return ["http:", "https:"].includes(url.protocol) ? url : null;
  } catch {
    return null;
  }
}

export function linked(address, ...children) {
  const url = webAddress(address);
  return url ? element("a", { href: url.href, rel: "noreferrer" }, ...children) : element("span", {}, ...children);
}

export const figure = (number) => number.toLocaleString("en");

export const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
