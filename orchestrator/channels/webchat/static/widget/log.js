// The transcript: messages, cards, quick replies, inputs on their way, and the waiting indicator.

const CLOCK = new Intl.DateTimeFormat("pt-BR", { timeStyle: "short" });
const CALENDAR = new Intl.DateTimeFormat("pt-BR", { dateStyle: "short", timeStyle: "short" });
const NEAR_END_PX = 120;
const LONG_LABEL = 32;

function timeOf(seconds) {
  const date = new Date(seconds * 1000);
  const format = date.toDateString() === new Date().toDateString() ? CLOCK : CALENDAR;
  return h("time", { datetime: date.toISOString() }, format.format(date));
}

// So that no line ends between "R$" and its figure.
function wholeAmounts(text) {
  return text.replace(/(\p{Sc}) (?=\d)/gu, "$1\u00a0");
}

function factOf({ label, value }) {
  return h("div", { title: value }, h("dt", {}, label), " ", h("dd", {}, wholeAmounts(value)));
}

// Screen readers do not announce a strike-through, so words say which price is which.
function priceOf({ price_text, full_price_text }) {
  if (!full_price_text) return h("p", { class: "price" }, price_text);
  const unseen = (text) => h("span", { class: "unseen" }, text);
  const usual = h("s", {}, unseen(`${WORDS.usualPrice} `), full_price_text);
  return h("p", { class: "price" }, usual, unseen(` ${WORDS.salePrice} `), price_text);
}

class Log {
  // `press(action, text)` and `retry(input)` are the customer's clicks.
  constructor(server, { press, retry }) {
    Object.assign(this, { server, press, retry, unsent: new Map(), awaited: new Set() });
    this.list = h("div", { role: "log", "aria-label": WORDS.messages });
    this.replies = h("div", { class: "replies", role: "group", "aria-label": WORDS.quickReplies });
    this.outgoing = h("div");
    this.dots = h("div", { class: "waiting", role: "status" });
    const content = h("div", { class: "content" }, this.list, this.replies, this.outgoing, this.dots);
    const attributes = { class: "log", tabindex: 0, role: "group", "aria-label": WORDS.messages };
    this.element = h("div", attributes, content);

    // Stay at the end as things grow or the keyboard opens, unless the customer scrolled back.
    this.element.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.element;
      if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) this.following = true;
      else if (scrollTop < this.scrolledTo) this.following = false;
      this.scrolledTo = scrollTop;
    });
    const observer = new ResizeObserver(() => this.following && this.follow());
    observer.observe(content);
    observer.observe(this.element);
  }

  // Scroll to the end, but not past the start of the latest answer.
  follow() {
    const { element } = this;
    const last = !this.outgoing.firstChild && this.list.lastChild;
    const wanted = last && !last.matches(".customer") ? last.offsetTop - 8 : element.scrollHeight;
    element.scrollTop = Math.max(element.scrollTop, wanted);
  }

  clear() {
    for (const part of [this.list, this.replies, this.outgoing]) part.replaceChildren();
    this.unsent.clear();
    this.awaited.clear();
    this.showWaiting();
    this.following = true;
    this.history = null;
  }

  welcome({ greeting, offset }) {
    if (this.history !== null) return;
    // A screen reader should not read out a whole earlier conversation.
    this.history = offset;
    this.list.setAttribute("aria-live", offset ? "off" : "polite");
    this.list.append(this.row("trip", greeting));
  }

  // Whether the message is news, rather than history read back.
  add({ offset, author, text, at, id, cards, actions = [], link: target }) {
    const isNew = offset > this.history;
    if (isNew) this.list.setAttribute("aria-live", "polite");
    const row = this.row(author, text, at);
    row.dataset.offset = offset;
    if (cards?.length) row.append(this.cards(cards));
    const href = target && safeUrl(target.url, this.server);
    if (href) row.append(h("p", { class: "link" }, link(href, target.label, icon("out"))));
    this.list.append(row);

    // "Encerrar" has its own place in the panel for as long as the relay lasts.
    const offered = actions.filter(({ action }) => action !== "end");
    this.replies.replaceChildren(...offered.map((action) => this.action(action, action.label)));
    if (author === "customer") {
      this.forget(id);
      if (isNew) this.awaited.add(id);
      this.showWaiting();
    }
    return isNew && author !== "customer";
  }

  pending({ frame, text }) {
    const row = this.row("customer", text);
    row.classList.add("pending");
    row.append(h("p", { class: "delivery" }, WORDS.sending));
    for (const refused of this.outgoing.querySelectorAll(".refused")) this.list.append(refused);
    this.outgoing.append(row);
    this.unsent.set(frame.id, row);
    this.replies.hidden = true;
    this.awaited.add(frame.id);
    this.showWaiting();
    this.following = true;
  }

  refused(input, reason, mayRetry) {
    const row = this.unsent.get(input.frame.id);
    this.unsent.delete(input.frame.id);
    this.finished(input.frame.id);
    if (!row) return;
    row.classList.replace("pending", "refused");
    const again = () => {
      this.retry(input);
      row.remove();
    };
    const note = h("p", { class: "delivery", role: "alert" }, `${WORDS.notSent} ${reason} `);
    if (mayRetry) note.append(button("plain", WORDS.retry, again));
    row.lastChild.replaceWith(note);
  }

  finished(id) {
    this.forget(id);
    this.awaited.delete(id);
    this.showWaiting();
  }

  // A turn that another tab began may have ended while this one was away.
  stopWaitingForOthers(outbox) {
    this.awaited = new Set(outbox.map(({ frame }) => frame.id));
    this.showWaiting();
  }

  forget(id) {
    this.unsent.get(id)?.remove();
    this.unsent.delete(id);
    this.replies.hidden = this.unsent.size > 0;
  }

  showWaiting() {
    if (!this.awaited.size) this.dots.replaceChildren();
    else if (!this.dots.firstChild) {
      this.dots.append(h("span", { class: "unseen" }, WORDS.waiting), h("i"), h("i"), h("i"));
    }
  }

  row(author, text, at) {
    const name = h("p", { class: "author" }, h("b", {}, WORDS.authors[author]), " ", at && timeOf(at));
    // Each of Trip's lines is a paragraph. Other people's text is laid out as they wrote it.
    const lines = author === "trip" ? wholeAmounts(text).match(/[^\n]+\n*/g) : [text];
    const spans = (lines ?? []).map((line) => h("span", { class: "line" }, ...withLinks(line)));
    const bubble = text && h("p", { class: "bubble" }, ...spans);
    return h("div", { class: `message ${author}` }, name, bubble);
  }

  action(action, text) {
    // The second click of a double click would land on whatever took the button's place.
    const style = action.label.length > LONG_LABEL ? "chip long" : "chip";
    return button(style, action.label, ({ detail }) => detail < 2 && this.press(action, text));
  }

  cards(cards) {
    const attributes = { class: "cards", "aria-label": WORDS.products };
    const strip = h("ul", attributes, ...cards.map((card) => this.card(card)));
    const slide = (direction) => () => strip.scrollBy(direction * strip.firstChild.offsetWidth, 0);
    const back = iconButton("left", WORDS.previous, slide(-1));
    const forth = iconButton("right", WORDS.next, slide(1));
    const showArrows = () => {
      back.hidden = strip.scrollLeft < 8;
      forth.hidden = strip.scrollLeft + strip.clientWidth > strip.scrollWidth - 8;
    };
    strip.addEventListener("scroll", showArrows);
    new ResizeObserver(showArrows).observe(strip);
    return h("div", { class: "carousel" }, strip, back, forth);
  }

  card({ name, kind, destination, description, facts, url, image, actions = [], ...prices }) {
    const href = safeUrl(url, this.server);
    const src = safeUrl(image, this.server);
    const onerror = ({ target }) => target.remove();
    const buttons = actions.map((action) => {
      const text = `${action.label}: ${name}`;
      const element = this.action(action, text);
      element.setAttribute("aria-label", text);
      return element;
    });
    return h(
      "li",
      { class: "card" },
      src && h("img", { alt: "", loading: "lazy", referrerpolicy: "no-referrer", src, onerror }),
      h("p", { class: "kind" }, [kind, destination].filter(Boolean).join(" · ")),
      h("p", { class: "name" }, href ? link(href, name) : name),
      description && h("p", { class: "description" }, description),
      facts?.length && h("dl", { class: "facts" }, ...facts.map(factOf)),
      priceOf(prices),
      ...buttons,
    );
  }
}
