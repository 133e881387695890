// Reading the script tag, putting the chat on the page, and `window.TripChat`.

const PHONE = matchMedia("(max-width: 520px), (max-height: 480px)"); // as in widget.css

// Each layout returns the chat's `panel`, the `elements` to show, and `open`, `close`, `shown`.

function inlineLayout(options) {
  const panel = new Panel(options, { onNews() {} });
  const attributes = { class: "panel inline", "aria-label": WORDS.chat(options.brand) };
  return {
    panel,
    elements: [h("section", attributes, ...panel.parts)],
    open: () => panel.focus(),
    close() {},
    shown: () => panel.session.start(),
  };
}

function floatingLayout(options) {
  const tab = new Saved("sessionStorage", `trip:${options.server}`);
  const panel = new Panel(options, { onClose: close, onNews: () => dialog.open || count(unread + 1) });
  const badge = h("span", { class: "badge", "aria-hidden": "true" });
  const launcher = h(
    "button",
    { type: "button", class: "launcher", "aria-haspopup": "dialog", onclick: open },
    icon("chat"),
    badge,
  );
  const dialog = h(
    "dialog",
    {
      class: "panel floating",
      "aria-label": WORDS.chat(options.brand),
      onkeydown: ({ key }) => key === "Escape" && close(),
      onclose: () => dialog.open || tab.write({ open: false }),
    },
    ...panel.parts,
  );
  let unread;
  count(0);

  function count(messages) {
    unread = messages;
    badge.textContent = unread || "";
    launcher.setAttribute("aria-label", unread ? WORDS.openUnread(unread) : WORDS.open);
  }

  function open() {
    // On a phone it covers the page, so the page must be out of the keyboard's reach too.
    if (!dialog.open) PHONE.matches ? dialog.showModal() : dialog.show();
    tab.write({ open: true });
    count(0);
    panel.focus();
    panel.session.start();
  }

  function close() {
    if (!dialog.open) return;
    dialog.close();
    launcher.focus();
  }

  function shown() {
    if (!panel.session.resumable) return;
    // Open as it was on the last page, without taking the focus from this one.
    if (tab.read().open && !PHONE.matches) dialog.open = true;
    panel.session.start();
  }

  return { panel, elements: [dialog, launcher], open, close, shown };
}

function addStyles(shadow) {
  // A constructed sheet needs no 'unsafe-inline' in the host's policy. Safari has them from 16.4.
  if (!shadow.adoptedStyleSheets) return shadow.append(h("style", {}, SERVED.css));
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(SERVED.css);
  shadow.adoptedStyleSheets = [sheet];
}

function install({ src, dataset }) {
  const options = {
    server: new URL(".", src).href,
    brand: dataset.brand || SERVED.brand,
    jwt: dataset.jwt || null,
    streamOnly: dataset.transport === "sse",
  };
  const layout = (dataset.inline ? inlineLayout : floatingLayout)(options);
  const { panel } = layout;
  // The host page's shortcuts would see these keys as typed outside any field.
  const keep = (event) => event.stopPropagation();
  const keys = { onkeydown: keep, onkeypress: keep, onkeyup: keep };
  const root = h("div", { class: "root", lang: "pt-BR", ...keys }, ...layout.elements);
  paint(root, dataset.color || SERVED.colour);
  const host = h("trip-chat", dataset.inline ? { inline: "" } : {});
  const shadow = host.attachShadow({ mode: "open" });
  addStyles(shadow);
  shadow.append(root);

  const mounted = new Promise((resolve) => {
    if (document.readyState !== "loading") resolve();
    else document.addEventListener("DOMContentLoaded", resolve);
  }).then(() => {
    const parent = dataset.inline ? document.querySelector(dataset.inline) : document.body;
    if (!parent) throw new Error(`Trip: data-inline="${dataset.inline}" matches no element`);
    parent.append(host);
    layout.shown();
  });

  window.TripChat = {
    open: () => void mounted.then(layout.open),
    close: () => void mounted.then(layout.close),
    send: (text) => void panel.say(String(text)),
    restart: () => panel.session.restart(),
    login: (jwt) => panel.session.login(jwt || null),
    logout: () => panel.session.logout(),
  };
}

if (!window.TripChat) install(document.currentScript);
