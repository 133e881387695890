// One customer's conversation: connecting, resuming, and getting each input through once.

const ANSWER_MS = 10_000; // for a welcome or an ack; past it, the connection is taken for dead
const SOCKET_MS = 5_000; // a proxy that blocks websockets may say nothing at all
const FIRST_RETRY_MS = 400;
const LAST_RETRY_MS = 15_000;

// Whose token this is. Only the server verifies it.
function userOf(jwt) {
  if (!jwt) return null;
  try {
    return String(JSON.parse(atob(jwt.split(".")[1].replace(/-/g, "+").replace(/_/g, "/"))).sub);
  } catch {
    return "";
  }
}

function newId() {
  return [...crypto.getRandomValues(new Uint32Array(3))].map((n) => n.toString(36)).join("");
}

class Session {
  // `view` is told of all that the customer should see.
  constructor({ server, jwt, streamOnly }, view) {
    Object.assign(this, { server, jwt, streamOnly, view, failures: 0, streaming: streamOnly });
    this.saved = new Saved("localStorage", `trip:${server}`);
    this.saved.onChangeElsewhere(() => this.followOtherTab());
    addEventListener("pageshow", ({ persisted }) => persisted && this.followOtherTab());
    addEventListener("online", () => this.hurry());
    document.addEventListener("visibilitychange", () => document.hidden || this.hurry());
    this.take(this.savedForUser());
  }

  // An anonymous conversation goes on after a login. A user's is for that user alone.
  savedForUser() {
    const saved = this.saved.read();
    return (saved.user ?? null) === null || saved.user === userOf(this.jwt) ? saved : {};
  }

  // Leave the present conversation for this one.
  take({ user = null, resume = null, outbox = [] }) {
    this.disconnect();
    Object.assign(this, { user, resume, outbox, offset: 0, conversation: null, state: null });
    this.view.clear();
    for (const input of outbox) this.view.pending(input);
  }

  // Whether there is something to connect for before the customer opens the chat.
  get resumable() {
    return Boolean(this.resume || this.outbox.length);
  }

  start() {
    this.started = true;
    if (!this.transport) this.connect();
  }

  restart(outbox = []) {
    if (this.welcome && this.state === "relaying") {
      this.transport.send({ type: "action", id: newId(), action: "end", value: "" });
    }
    this.take({ user: userOf(this.jwt), outbox });
    this.saved.write({ user: this.user, outbox });
    if (this.started) this.reconnect();
  }

  login(jwt) {
    if (jwt === this.jwt) return;
    this.jwt = jwt;
    if (this.user !== null && this.user !== userOf(jwt)) return this.restart();
    if (!this.resumable) this.take(this.savedForUser());
    this.started ||= this.resumable;
    if (this.started) this.reconnect();
  }

  logout() {
    this.jwt = null;
    this.restart();
  }

  // Whether another tab had moved on, so that this one left its conversation.
  followOtherTab() {
    const { user = null, resume = null } = this.saved.read();
    if (user === this.user && resume === this.resume) return false;
    if (user !== userOf(this.jwt)) {
      if (!this.started) return false;
      // This tab's login is out of date. Connecting would take the conversation from the other.
      this.take({});
      this.view.outOfDate();
      return true;
    }
    if (resume === this.resume) return false;
    // Without the outbox: what the other tab has yet to send is that tab's to send.
    this.take({ user, resume });
    if (resume) this.start();
    return true;
  }

  // Connecting

  connect() {
    this.disconnect();
    const hello = { type: "hello" };
    if (this.jwt) hello.jwt = this.jwt;
    if (this.resume) Object.assign(hello, { resume: this.resume, after: this.offset });
    const attempt = (this.attempt = {});
    const receive = (frame) => this.attempt === attempt && this.receive(frame);
    const lost = () => this.attempt === attempt && this.lost();
    this.after(this.streaming ? ANSWER_MS : SOCKET_MS, lost);
    try {
      this.transport = (this.streaming ? overStream : overSocket)(this.server, hello, receive, lost);
    } catch {
      lost();
    }
  }

  // Once the caller is done, so that a logout and then a login make one conversation.
  reconnect() {
    this.disconnect();
    this.after(0, () => this.connect());
  }

  disconnect() {
    clearTimeout(this.timer);
    this.transport?.close();
    this.transport = this.attempt = this.welcome = this.inFlight = null;
    this.backingOff = false;
    this.acknowledged = new Set();
  }

  // There is one timer, for whatever the session is waiting on.
  after(delay, action) {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, delay);
  }

  lost() {
    if (!this.welcome && !this.streamOnly) {
      this.streaming = !this.streaming;
      if (this.streaming) return this.connect();
    }
    this.backOff(this.failures ? WORDS.offline : null);
  }

  backOff(reason) {
    this.disconnect();
    this.backingOff = true;
    if (reason) this.view.trouble(reason);
    const delay = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LAST_RETRY_MS);
    this.after(delay * (0.5 + Math.random() / 2), () => this.connect());
  }

  hurry() {
    if (this.backingOff) this.connect();
  }

  // Sending. An input stays in the outbox until its `turn`: a repeated id changes nothing.

  send(fields, text) {
    const input = { frame: { ...fields, id: newId() }, text };
    this.outbox.push(input);
    this.saveOutbox((outbox) => [...outbox, input]);
    this.view.pending(input);
    this.start();
    this.flush();
  }

  // One at a time, so that the customer's order holds over any transport.
  flush() {
    if (!this.welcome || this.inFlight) return;
    this.inFlight = this.outbox.find(({ frame }) => !this.acknowledged.has(frame.id));
    if (!this.inFlight) return;
    this.after(ANSWER_MS, () => this.lost());
    this.transport.send(this.inFlight.frame);
  }

  answered(id) {
    if (this.inFlight?.frame.id !== id) return;
    clearTimeout(this.timer);
    this.acknowledged.add(id);
    this.inFlight = null;
    this.flush();
  }

  finish(id) {
    const others = (outbox) => outbox.filter(({ frame }) => frame.id !== id);
    this.outbox = others(this.outbox);
    this.saveOutbox(others);
    this.answered(id);
  }

  saveOutbox(change) {
    if (!this.resume) return this.saved.write({ user: userOf(this.jwt), outbox: this.outbox });
    const saved = this.saved.read();
    if (saved.resume !== this.resume) return;
    this.saved.write({ ...saved, outbox: change(saved.outbox ?? []) });
  }

  // Receiving

  receive(frame) {
    switch (frame.type) {
      case "welcome":
        return this.welcomed(frame);
      case "ack":
        this.answered(frame.id);
        // Over SSE, a repeat's `turn` comes with its ack: the stream may be on another worker.
        return frame.turn && this.receive(frame.turn);
      case "message":
        if (frame.offset <= this.offset) return;
        this.offset = frame.offset;
        return this.view.message(frame);
      case "turn":
        this.finish(frame.id);
        this.view.finished(frame.id);
        // With no message since the welcome, this repeats an old turn, and its state is old too.
        return this.offset > this.welcome.offset && this.update(frame);
      case "status":
        return this.update(frame);
      case "error":
        return this.refused(frame);
    }
  }

  welcomed(frame) {
    clearTimeout(this.timer);
    const saved = this.saved.read();
    const outbox = saved.resume === frame.resume ? saved.outbox : this.outbox;
    Object.assign(this, { welcome: frame, resume: frame.resume, conversation: frame.conversation });
    this.user = userOf(this.jwt);
    this.failures = 0;
    this.saved.write({ user: this.user, resume: this.resume, outbox });
    this.view.welcome(frame);
    this.update(frame);
    this.flush();
  }

  update({ state, noted }) {
    this.state = state;
    this.view.update({ conversation: this.conversation, state, noted });
  }

  refused({ code, message, id }) {
    const input = this.inFlight;
    if (code === "bad_resume") {
      if (this.followOtherTab()) return;
      const typed = this.outbox.filter(({ frame }) => frame.type === "message");
      this.state = null;
      this.restart(typed);
      this.view.notice(WORDS.startedAfresh);
    } else if (code === "bad_jwt") {
      this.disconnect();
      this.view.loginRefused(message);
    } else if (code === "origin") {
      this.disconnect();
      this.view.trouble(message);
    } else if (!input || code === "unavailable") {
      // Not the input's fault, so it stays in the outbox. The first retries are skipped.
      this.failures = Math.max(this.failures, 3);
      this.backOff(message);
    } else if ((id ?? input.frame.id) === input.frame.id) {
      this.finish(input.frame.id);
      this.view.refused(input, message, code === "rate_limited" || code === "queue_full");
    }
  }
}
