// Elements are made here, so that text always stays text.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Resolves to a response that succeeded, or fails with the server's own words and the `status`.
export async function ask(address, options) {
  const response = await fetch(address, options);
  if (response.ok) return response;
  const text = await response.text();
  throw Object.assign(new Error(text.charAt(0).toUpperCase() + text.slice(1)), { status: response.status });
}

export async function pageAt(address) {
  return new DOMParser().parseFromString(await (await ask(address)).text(), "text/html");
}
