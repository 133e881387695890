// The demo's page. It drives the widget as any site would: by its script tag and `TripChat`.

const LOGIN_KEY = "trip-demo-login";
const guide = await (await fetch("demo/guide")).json();
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function choice(group, id, title, about, onchange) {
  const radio = element("input", { type: "radio", name: group, id: `${group}-${id}`, onchange });
  return element("label", {}, radio, element("b", {}, title), " ", element("small", {}, about));
}

// Logins

function savedLogin() {
  const id = localStorage.getItem(LOGIN_KEY);
  return id in guide.tokens ? id : "anonymous";
}

function showLogin() {
  byId(`login-${savedLogin()}`).checked = true;
  window.TripChat?.login(guide.tokens[savedLogin()]);
}

function logIn(id) {
  localStorage.setItem(LOGIN_KEY, id);
  showLogin();
}

// Scripts

// A script's first message starts a new conversation, with the login that it needs.
function step(text, login) {
  const onclick = ({ target }) => {
    if (login) {
      TripChat.restart();
      logIn(login);
      for (const sent of document.querySelectorAll(".sent")) sent.classList.remove("sent");
    }
    TripChat.send(text);
    target.classList.add("sent");
    byId("chat").scrollIntoView({ block: "nearest" });
  };
  return element("li", {}, element("button", { type: "button", onclick }, text));
}

function showScript({ moment, about, login, messages }) {
  const { name } = guide.logins.find(({ id }) => id === login);
  const how = `Clique nas mensagens, em ordem. A primeira abre uma nova conversa, como ${name}.`;
  byId(`moment-${moment}`).checked = true;
  byId("script").replaceChildren(
    element("p", {}, about),
    element("p", { className: "hint" }, how),
    element("ol", {}, ...messages.map((text, at) => step(text, at === 0 && login))),
    element("p", { className: "hint" }, "Já com o especialista:"),
    element("ol", {}, ...guide.relay.messages.map((text) => step(text))),
  );
}

function offerScripts() {
  for (const script of guide.scripts) {
    const { moment, title } = script;
    byId("moments").append(choice("moment", moment, moment, title, () => showScript(script)));
  }
  showScript(guide.scripts[0]);
  byId("shopping").append(
    ...guide.shopping.messages.map((text, at) => step(text, at === 0 && "anonymous")),
  );
}

// What the simulator received

function handoff({ context, payload, open }, index) {
  const { attributes, ...fields } = payload.records[0];
  const rows = Object.entries(fields).flatMap(([name, value]) => [
    element("dt", { title: name }, guide.labels[name] ?? name),
    element("dd", {}, value),
  ]);
  const part = (title, open, body) =>
    element("details", { open }, element("summary", {}, title), body);
  return element(
    "article",
    {},
    element("h3", {}, `Atendimento ${index + 1}: ${open ? "em andamento" : "encerrado"}`),
    part("Case", true, element("dl", {}, ...rows)),
    part("Mensagem de contexto", true, element("pre", { className: "context" }, context ?? "")),
    part("Case em JSON", false, element("pre", { className: "json" }, JSON.stringify(payload, null, 2))),
  );
}

let latest;
let shown;

async function showHandoffs({ detail }) {
  latest = detail;
  let text = "[]";
  try {
    if (detail.conversation) text = await (await fetch(`demo/handoffs/${detail.conversation}`)).text();
  } catch {
    return; // the widget says that the connection is down, and reports again when it is back
  }
  // Drawing the same thing again would close what the reader has opened.
  if (latest !== detail || shown === text) return;
  shown = text;
  const handoffs = JSON.parse(text);
  byId("nothing").hidden = handoffs.length > 0;
  byId("handoffs").replaceChildren(...handoffs.map(handoff).reverse());
}

for (const { id, name, about } of guide.logins) {
  byId("logins").append(choice("login", id, name, about, () => logIn(id)));
}
showLogin();
addEventListener("storage", ({ key }) => key === LOGIN_KEY && showLogin());
document.addEventListener("trip:update", showHandoffs);

const widget = element("script", { src: "widget.js", onload: offerScripts });
widget.dataset.inline = "#chat";
widget.dataset.jwt = guide.tokens[savedLogin()] ?? "";
document.head.append(widget);
