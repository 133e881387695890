// The chat's panel: the session's view, and the customer's controls.

const TOUCH = matchMedia("(pointer: coarse)");
const MOST_NAME_LENGTH = 200;

class Panel {
  // `onNews` is called for each new message that is not the customer's own.
  constructor(options, { onClose, onNews }) {
    Object.assign(this, { brand: options.brand, onNews, mostLength: 4000 });
    this.log = new Log(options.server, {
      press: ({ action, value }, text) => this.press({ type: "action", action, value }, text),
      retry: ({ frame, text }) => this.press(frame, text),
    });
    this.connection = h("div", { class: "bar warning", role: "status" });
    this.note = h("div", { class: "bar", role: "status" });
    const end = () => this.press({ type: "action", action: "end", value: "" }, WORDS.end);
    this.relay = h("div", { class: "bar relay" }, h("p", {}, WORDS.relaying), button("chip", WORDS.end, end));
    this.parts = [
      this.header(onClose),
      this.notedBox(),
      this.log.element,
      this.connection,
      this.note,
      this.relay,
      this.composer(),
    ];
    this.session = new Session(options, this);
  }

  header(onClose) {
    this.avatar = h("span", { class: "avatar" });
    this.title = h("h2");
    this.subtitle = h("p");
    return h(
      "div",
      { class: "header" },
      this.avatar,
      h("div", { class: "titles" }, this.title, this.subtitle),
      iconButton("restart", WORDS.restart, () => this.askToRestart()),
      onClose && iconButton("close", WORDS.close, onClose),
    );
  }

  notedBox() {
    this.notedCount = h("span", { class: "count" });
    this.notedList = h("dl");
    const summary = h("summary", {}, WORDS.noted, this.notedCount, icon("right"));
    const values = h("div", { tabindex: 0 }, this.notedList, h("p", {}, WORDS.notedHint));
    return (this.noted = h("details", { class: "noted" }, summary, values));
  }

  composer() {
    this.field = h("textarea", {
      rows: 1,
      placeholder: WORDS.placeholder,
      enterkeyhint: "send",
      "aria-label": WORDS.field,
      oninput: () => this.fitField(),
      onkeydown: (event) => {
        if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
        event.preventDefault();
        this.submit();
      },
    });
    const chooser = h("input", { type: "file", hidden: "", onchange: () => this.attach(chooser) });
    return h(
      "div",
      { class: "composer" },
      iconButton("clip", WORDS.attach, () => chooser.click()),
      chooser,
      this.field,
      iconButton("send", WORDS.send, () => this.submit()),
    );
  }

  // What the customer does

  // On a touch screen, focusing the field would raise the keyboard over the answer.
  focus() {
    (TOUCH.matches ? this.log.element : this.field).focus({ preventScroll: true });
  }

  fitField() {
    this.field.style.height = "";
    if (this.field.value) this.field.style.height = `${this.field.scrollHeight + 2}px`;
  }

  submit() {
    if (this.say(this.field.value)) this.field.value = "";
    this.fitField();
    this.field.focus();
  }

  // Whether the text was taken.
  say(typed) {
    const text = typed.trim();
    const length = [...text].length;
    if (length > this.mostLength) this.notice(WORDS.tooLong(length, this.mostLength));
    if (!length || length > this.mostLength) return false;
    this.send({ type: "message", text }, text);
    return true;
  }

  press(frame, text) {
    this.focus();
    this.send(frame, text);
  }

  send(frame, text) {
    this.note.replaceChildren();
    this.session.send(frame, text);
  }

  attach(chooser) {
    const [file] = chooser.files;
    if (!file) return;
    const name = [...file.name].slice(0, MOST_NAME_LENGTH).join("");
    const mime = file.type || "application/octet-stream";
    chooser.value = "";
    this.send({ type: "attachment", name, mime }, WORDS.file(name));
    this.notice(WORDS.attachNotice);
  }

  askToRestart() {
    const yes = [WORDS.restartYes, () => this.session.restart()];
    this.fill(this.note, WORDS.restartQuestion, yes, [WORDS.restartNo]);
    this.note.lastChild.focus();
  }

  // Each choice is `[label, action]`, and puts the bar away.
  fill(bar, text, ...choices) {
    const buttons = choices.map(([label, action]) =>
      button("chip", label, () => {
        this.focus();
        bar.replaceChildren();
        action?.();
      }),
    );
    bar.replaceChildren(h("p", {}, text), ...buttons);
  }

  // What the session reports

  clear() {
    this.log.clear();
    this.connection.replaceChildren();
    this.note.replaceChildren();
    this.update({ conversation: null, state: null, noted: [] });
  }

  welcome(frame) {
    this.mostLength = frame.limits.message_length;
    this.connection.replaceChildren();
    this.log.welcome(frame);
    this.log.stopWaitingForOthers(this.session.outbox);
  }

  update({ conversation, state, noted }) {
    const relaying = state === "relaying";
    this.relay.hidden = !relaying;
    this.avatar.replaceChildren(icon(relaying ? "headset" : "compass"));
    this.title.textContent = WORDS.authors[relaying ? "specialist" : "trip"];
    this.subtitle.textContent = (relaying ? WORDS.specialist : WORDS.assistant)(this.brand);
    if (noted) {
      this.noted.hidden = !noted.length;
      this.notedCount.textContent = noted.length;
      const rows = noted.flatMap(({ label, value }) => [h("dt", {}, label), h("dd", {}, value)]);
      this.notedList.replaceChildren(...rows);
    }
    document.dispatchEvent(new CustomEvent("trip:update", { detail: { conversation, state } }));
  }

  message(frame) {
    if (this.log.add(frame)) this.onNews();
  }

  pending(input) {
    this.log.pending(input);
  }

  finished(id) {
    this.log.finished(id);
  }

  refused(input, reason, mayRetry) {
    this.log.refused(input, reason, mayRetry);
  }

  notice(text) {
    this.fill(this.note, text, [WORDS.dismiss]);
  }

  trouble(text) {
    if (this.connection.textContent !== text) this.fill(this.connection, text);
  }

  loginRefused(text) {
    this.fill(this.connection, text, [WORDS.withoutLogin, () => this.session.login(null)]);
    document.dispatchEvent(new CustomEvent("trip:login-refused"));
  }

  outOfDate() {
    this.fill(this.connection, WORDS.otherTab, [WORDS.reload, () => location.reload()]);
  }
}
