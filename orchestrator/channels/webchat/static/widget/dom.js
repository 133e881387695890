// Building elements. Nothing here parses markup, so text from anywhere stays text.

function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

function button(className, label, onclick) {
  return h("button", { type: "button", class: className, onclick }, label);
}

const ICONS = {
  chat: "M4 6a2 2 0 0 1 2-2h12a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-7l-5 4v-4a2 2 0 0 1-2-2zM8 9h8M8 12.5h5",
  compass: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM15.5 8.5l-2 5-5 2 2-5z",
  headset: "M4 14v-2a8 8 0 0 1 16 0v5a4 4 0 0 1-4 4h-3M4 13h3v5H4zM17 13h3v4h-3z",
  close: "M6 6l12 12M18 6L6 18",
  restart: "M5 12a7 7 0 1 0 2.5-5.4L5 9M5 4v5h5",
  clip: "M17 8v8a5 5 0 0 1-10 0V6.5a3.2 3.2 0 0 1 6.4 0V16a1.5 1.5 0 0 1-3 0V8",
  send: "M12 19V5M6 11l6-6 6 6",
  left: "M14 6l-6 6 6 6",
  right: "M10 6l6 6-6 6",
  out: "M8 16l9-9M9 7h8v8",
};

function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = make("svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(make("path")).setAttribute("d", ICONS[name]);
  return svg;
}

function iconButton(name, label, onclick) {
  const attributes = { type: "button", class: `icon ${name}`, "aria-label": label, title: label };
  return h("button", { ...attributes, onclick }, icon(name));
}

// An absolute http(s) address, or null. A relative one is taken from `base`.
function safeUrl(address, base) {
  try {
    const url = new URL(address, base);
    return address && ["http:", "https:"].includes(url.protocol) ? url.href : null;
  } catch {
    return null;
  }
}

function link(href, ...children) {
  const attributes = { href, target: "_blank", rel: "noopener noreferrer", title: WORDS.newTab };
  return h("a", attributes, ...children);
}

// The text, with each web address in it as a link that shows where it leads.
function withLinks(text) {
  return text.split(/(https?:\/\/[^\s<>"]*[^\s<>"'.,;:!?)\]])/).map((part, index) => {
    const href = index % 2 && safeUrl(part);
    return href ? link(href, part) : part;
  });
}
