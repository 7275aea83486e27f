// The globals of a script, on top of the functions in natives.rs. Gives back the driver that realm.rs calls.
(native) => {
  const DAY_MS = 86400000;
  const text = (value) => String(value).toWellFormed();

  // An integer too long for a Number is a BigInt, and is written back with all its digits.
  const keepDigits = (key, value, { source }) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
  const parse = (json) => (/\d{16}/.test(json) ? JSON.parse(json, keepDigits) : JSON.parse(json));
  BigInt.prototype.toJSON = function () {
    return JSON.rawJSON(String(this));
  };

  const isBytes = (data) => data instanceof Uint8Array;
  const toBase64 = (data) => {
    if (data === undefined || data === null) throw new TypeError(`expected text or bytes, not ${data}`);
    return isBytes(data) ? data.toBase64() : native.encode(text(data));
  };
  const fromBase64 = (base64, format) => {
    if (format === "base64") return base64;
    if (format === "text") return native.decode(base64);
    const bytes = Uint8Array.fromBase64(base64);
    if (format === "bytes") return bytes;
    if (format === "hex") return bytes.toHex();
    if (format === "base64url") return bytes.toBase64({ alphabet: "base64url", omitPadding: true });
    throw new TypeError(`unknown format \`${format}\`; use hex, base64, base64url, bytes or text`);
  };
  const codec = (name, read) => ({
    encode: (data) => fromBase64(toBase64(data), name),
    decode: (encoded, format = "text") => fromBase64(read(encoded).toBase64(), format),
  });

  const crypto = {
    hash: (algorithm, data, format = "hex") => fromBase64(native.digest(algorithm, toBase64(data), undefined), format),
    hmac: (algorithm, key, data, format = "hex") =>
      fromBase64(native.digest(algorithm, toBase64(data), toBase64(key)), format),
    randomUUID: () => parse(native.fake("uuid")),
  };
  for (const algorithm of ["md5", "sha1", "sha256", "sha384", "sha512"]) {
    crypto[algorithm] = (data, format) => crypto.hash(algorithm, data, format);
  }

  const getVariable = (name) => {
    const json = native.get(text(name));
    if (json !== undefined) return parse(json);
  };
  const setVariable = (name, value) => {
    if (value instanceof Promise) throw new TypeError("a variable cannot hold a promise: put `await` before it");
    native.set(text(name), JSON.stringify(value));
  };
  const vars = new Proxy(
    { get: getVariable, set: setVariable },
    {
      get: (methods, name) => (Object.hasOwn(methods, name) ? methods[name] : getVariable(name)),
      set: (_, name, value) => (setVariable(name, value), true),
      has: (methods, name) => Object.hasOwn(methods, name) || getVariable(name) !== undefined,
      deleteProperty: (_, name) => (setVariable(name, undefined), true),
    },
  );

  // Finds a name in any letter case. A repeated header is a list.
  const headerTable = (pairs) => {
    const table = Object.create(null);
    const keyOf = (name) => Object.keys(table).find((key) => key.toLowerCase() === String(name).toLowerCase()) ?? name;
    for (const [name, value] of pairs) {
      const key = keyOf(name);
      table[key] = key in table ? [table[key], value].flat() : value;
    }
    return new Proxy(table, {
      get: (_, name) => table[keyOf(name)],
      has: (_, name) => keyOf(name) in table,
      set: (_, name, value) => Reflect.set(table, keyOf(name), value),
      deleteProperty: (_, name) => delete table[keyOf(name)],
    });
  };

  const makeResponse = (head, body) => {
    const { status, duration, headers } = JSON.parse(head);
    const cookies = headers
      .filter(([name]) => name.toLowerCase() === "set-cookie")
      .map(([, line]) => /^\s*([^=;]*)=?([^;]*)/.exec(line).slice(1));
    const ok = status >= 200 && status < 300;
    const [json, asText] = [() => parse(body), () => body];
    return { status, ok, duration, headers: headerTable(headers), cookies: Object.fromEntries(cookies), body, json, text: asText };
  };

  const makeRequest = (json) => {
    const { method, url, headers, body } = JSON.parse(json);
    return Object.seal({
      method,
      url,
      headers: headerTable(headers),
      body: body.text ?? Uint8Array.fromBase64(body.base64),
      get path() {
        return this.url.replace(/^\w+:\/\/[^/?#]*\/?/, "/");
      },
    });
  };

  const milliseconds = (time) => {
    if (typeof time === "number" && time >= 0 && time <= DAY_MS) return time;
    throw new RangeError(`expected milliseconds from 0 to ${DAY_MS}, not ${time}`);
  };

  const toWire = ({ method = "GET", url, headers = {}, body, json, form, name, timeout, ...unknown }) => {
    for (const key in unknown) {
      throw new TypeError(`unknown option \`${key}\`; use method, url, headers, body, json, form, name or timeout`);
    }
    if (typeof url !== "string") throw new TypeError("a request needs a URL");
    const pairs = Object.entries(headers).flatMap(([key, values]) => [values ?? []].flat().map((value) => [text(key), text(value)]));
    let type;
    if (form !== undefined) {
      type = "application/x-www-form-urlencoded";
      body = Object.entries(form).map((field) => field.map(encodeURIComponent).join("=")).join("&");
    } else if (json !== undefined || (Object(body) === body && !isBytes(body))) {
      type = "application/json";
      body = JSON.stringify(json === undefined ? body : json);
    }
    if (type && !pairs.some(([key]) => key.toLowerCase() === "content-type")) pairs.push(["Content-Type", type]);
    return {
      method: text(method).toUpperCase(),
      url: text(url),
      headers: pairs,
      body: isBytes(body) ? { base64: body.toBase64() } : { text: text(body ?? "") },
      name: name === undefined ? null : text(name),
      timeout: timeout === undefined ? null : milliseconds(timeout),
    };
  };
  const hookToWire = ({ method, url, headers, body }) => JSON.stringify(toWire({ method, url, headers, body }));

  // The call under way: what it waits for, in order, and how it ended.
  let call;
  const waitFor = (message) => {
    const { stack } = new Error();
    return new Promise((resolve, reject) => call.waits.push({ message, resolve, reject, stack }));
  };

  const forgottenAwait = {
    get() {
      throw new TypeError("the response is not there yet: put `await` before the request");
    },
  };
  const notYet = Object.fromEntries(["status", "ok", "headers", "body", "json", "text"].map((key) => [key, forgottenAwait]));
  const send = (options) => Object.defineProperties(waitFor({ send: toWire(options) }), notYet);
  const http = { request: send };
  for (const method of ["get", "head", "options", "delete"]) {
    http[method] = (url, options) => send({ ...options, method, url });
  }
  for (const method of ["post", "put", "patch"]) {
    http[method] = (url, body, options) => send({ body, ...options, method, url });
  }

  const metric = (kind, usual) => (name, value = usual) => {
    if (!/^[A-Za-z_]\w{0,127}$/.test(name)) throw new TypeError(`a metric's name holds letters, digits and _, unlike \`${name}\``);
    const number = kind === "rate" && value !== undefined ? Number(Boolean(value)) : Number(value);
    if (!Number.isFinite(number) || (number < 0 && kind !== "gauge")) throw new RangeError(`\`${name}\` cannot take ${value}`);
    native[kind](name, number);
  };

  const check = (name, passed) => {
    if (typeof name !== "string") throw new TypeError("write check(name, condition)");
    const outcome = typeof passed === "function" ? passed() : passed;
    if (outcome instanceof Promise) throw new TypeError("a check cannot judge a promise: put `await` before it");
    native.check(text(name), Boolean(outcome));
    return Boolean(outcome);
  };

  const shown = (value) => (Object(value) === value && !(value instanceof Error) ? JSON.stringify(value) : value);
  const log = (...values) => native.log(values.map((value) => text(shown(value))).join(" "));

  const vu = {};
  ["id", "iteration", "shard", "shards"].forEach((name, index) =>
    Object.defineProperty(vu, name, { get: () => native.identity()[index], enumerable: true }),
  );

  const rows = (name) => parse(native.fileRows(name));
  Math.random = native.random;
  Object.assign(globalThis, {
    vars,
    vu,
    http,
    crypto,
    check,
    log,
    console: { log, info: log, warn: log, error: log, debug: log },
    sleep: (time) => waitFor({ sleep: milliseconds(time) }),
    metrics: { counter: metric("counter", 1), gauge: metric("gauge"), rate: metric("rate"), timing: metric("timing") },
    fake: new Proxy({}, { get: (_, kind) => () => parse(native.fake(text(kind))) }),
    base64: codec("base64", (encoded) => Uint8Array.fromBase64(encoded)),
    base64url: codec("base64url", (encoded) => Uint8Array.fromBase64(encoded, { alphabet: "base64url" })),
    hex: codec("hex", (encoded) => Uint8Array.fromHex(encoded)),
    files: {
      text: (name) => native.fileText(name),
      json: (name) => parse(native.fileText(name)),
      bytes: (name) => Uint8Array.fromBase64(native.fileBytes(name)),
      rows,
      csv: rows,
    },
  });

  return {
    start(script, requestJson, head, body) {
      const request = requestJson && makeRequest(requestJson);
      const current = (call = { waits: [], request, original: request && hookToWire(request) });
      script(request, head && makeResponse(head, body))().then(
        () => (current.returned = true),
        (error) => (current.failed = { message: text(error?.message ?? shown(error)), stack: text(error?.stack ?? "") }),
      );
    },
    resolve(head, body) {
      call.waits.shift().resolve(head && makeResponse(head, body));
    },
    reject(reason) {
      const { reject, stack } = call.waits.shift();
      reject(Object.assign(new Error(reason), { stack }));
    },
    outcome() {
      const { waits, failed, returned, request, original } = call;
      if (!failed && waits.length > 0) return JSON.stringify(waits[0].message);
      call = undefined;
      if (!returned) {
        return JSON.stringify({ failed: failed ?? { message: "the script awaits a promise that never settles", stack: "" } });
      }
      const changed = request && hookToWire(request);
      return `{"done":${changed === original ? null : changed}}`;
    },
  };
};
