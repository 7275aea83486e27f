// Freezes everything that two calls in one realm can both reach.
(() => {
  // These keep state that freezing does not reach, or run code after a call has ended.
  for (const name of ["FinalizationRegistry", "WeakRef", "SharedArrayBuffer", "Atomics"]) delete globalThis[name];
  delete Error.prepareStackTrace;
  delete Error.stackTraceLimit;

  const pending = [
    globalThis,
    // No global names the prototypes of these.
    async function () {},
    function* () {},
    async function* () {},
    [].values(),
    ""[Symbol.iterator](),
    new Map().values(),
    new Set().values(),
    "".matchAll(/./g),
    [].values().map(String),
    Iterator.from({ next() {} }),
  ];

  // Assigning over an inherited frozen property throws, which would break `this.name = ...` in an error class.
  const keepOverridable = (prototype, name) => {
    const value = prototype[name];
    pending.push(value);
    Object.defineProperty(prototype, name, {
      get: () => value,
      set(own) {
        Object.defineProperty(this, name, { value: own, writable: true, enumerable: true, configurable: true });
      },
    });
  };
  for (const name of ["constructor", "toString", "valueOf", "hasOwnProperty"]) keepOverridable(Object.prototype, name);
  for (const type of [Error, TypeError, RangeError, SyntaxError]) {
    for (const name of ["name", "message", "toString"]) keepOverridable(type.prototype, name);
  }

  const seen = new Set();
  while (pending.length > 0) {
    const object = pending.pop();
    if (Object(object) !== object || seen.has(object)) continue;
    seen.add(object);
    Object.freeze(object);
    pending.push(Object.getPrototypeOf(object));
    for (const key of Reflect.ownKeys(object)) {
      const { value, get, set } = Object.getOwnPropertyDescriptor(object, key);
      pending.push(value, get, set);
    }
  }
})();
