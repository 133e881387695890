// Two ways to carry the same frames. Each says `hello`, passes what arrives to `receive`, calls
// `lost` when the connection is gone, and returns `{ send, close }`.

const SILENT_STREAM_MS = 60_000; // several missed keep-alives

function overSocket(server, hello, receive, lost) {
  const socket = new WebSocket(new URL("ws", server).href.replace(/^http/, "ws"));
  const send = (frame) => socket.send(JSON.stringify(frame));
  socket.onopen = () => send(hello);
  socket.onmessage = (event) => receive(JSON.parse(event.data));
  socket.onclose = socket.onerror = lost;
  return { send, close: () => socket.close() };
}

// With fetch, because EventSource cannot send headers and no secret may travel in a URL.
function overStream(server, hello, receive, lost) {
  const stop = new AbortController();
  const secrets = hello.jwt ? { "X-Trip-Jwt": hello.jwt } : {};
  let silence;

  async function post(path, frame, headers) {
    const response = await fetch(new URL(path, server), {
      method: "POST",
      credentials: "omit",
      headers, // a hello has none, so it needs no preflight, and a refused site is told why
      body: JSON.stringify(frame),
    });
    return response.json();
  }

  function openStream(resume) {
    secrets.Authorization = `Bearer ${resume}`;
    return fetch(new URL("sse/events", server), {
      credentials: "omit",
      headers: { ...secrets, "Last-Event-ID": hello.after ?? 0 },
      signal: stop.signal,
    });
  }

  async function listen() {
    // The stream opens first where it can, so that no `turn` falls between it and the welcome.
    let response = hello.resume && (await openStream(hello.resume).catch(() => null));
    const welcome = await post("sse/hello", hello);
    if (welcome.type !== "welcome") return receive(welcome);
    response ||= await openStream(welcome.resume);
    if (!response.ok) return receive(await response.json());
    receive(welcome);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; ; ) {
      clearTimeout(silence);
      silence = setTimeout(lost, SILENT_STREAM_MS);
      const { value, done } = await reader.read();
      if (done) return;
      const lines = (rest + value).split("\n");
      rest = lines.pop();
      for (const line of lines) if (line.startsWith("data:")) receive(JSON.parse(line.slice(5)));
    }
  }

  listen().then(lost, lost);
  return {
    send: (frame) => post("sse/send", frame, secrets).then(receive, lost),
    close() {
      clearTimeout(silence);
      stop.abort();
    },
  };
}
