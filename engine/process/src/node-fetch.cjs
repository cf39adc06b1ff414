// Node loads this before a program that runs beside mocks. It sends `fetch` through their proxy in the versions of Node
// that do not know NODE_USE_ENV_PROXY.
"use strict";

/** Where `fetch` keeps the object that makes its connections. */
const DISPATCHER = Symbol.for("undici.globalDispatcher.1");

/**
 * Connects to a request's origin through a tunnel of the proxy.
 * @param {{hostname: string, port: string, protocol: string, servername?: string}} origin
 * @param {(error: Error | null, socket?: import("node:net").Socket) => void} done
 */
function connect({ hostname, port, protocol, servername }, done) {
  const isSecure = protocol === "https:";
  const host = hostname.includes(":") ? `[${hostname}]` : hostname;
  const target = `${host}:${port || (isSecure ? 443 : 80)}`;
  const options = { method: "CONNECT", path: target, headers: { host: target }, agent: false };
  const request = require("node:http").request(proxy, options);
  request.on("error", done);
  request.on("connect", (answer, socket) => {
    if (answer.statusCode !== 200) {
      socket.destroy();
      done(new Error(`the proxy answered ${answer.statusCode} for ${target}`));
    } else if (isSecure) {
      const secure = require("node:tls").connect({ socket, host: hostname, servername: servername || undefined });
      secure.once("error", done);
      secure.once("secureConnect", () => done(null, secure.off("error", done)));
    } else {
      done(null, socket);
    }
  });
  request.end();
}

const proxy = process.env.https_proxy ?? "";
const knowsProxies =
  process.allowedNodeEnvironmentFlags.has("--use-env-proxy") || Number.parseInt(process.versions.node) >= 24;

if (proxy && !knowsProxies && typeof fetch === "function") {
  const plainFetch = fetch;
  let isPointed = false;
  // The first call does it, so that a program which never fetches does not load Node's HTTP client.
  globalThis.fetch = function fetch(...given) {
    if (!isPointed) {
      isPointed = true;
      // Any of the client's classes loads it, and with it the dispatcher. Node exports no other way to its class.
      new Headers();
      const Agent = Reflect.get(globalThis, DISPATCHER).constructor;
      // One of another class is the program's own choice.
      if (Agent.name === "Agent") {
        Reflect.set(globalThis, DISPATCHER, new Agent({ connect }));
      }
    }
    return plainFetch(...given);
  };
}

// Node 22 warns of NODE_USE_ENV_PROXY in every program, whose standard error a scenario may expect to be empty.
if (knowsProxies && Number.parseInt(process.versions.node) < 24) {
  for (const print of process.listeners("warning")) {
    process.off("warning", print);
    process.on("warning", (warning) => Reflect.get(warning, "code") === "UNDICI-EHPA" || print(warning));
  }
}
