// What age-encryption gets in the bundles in place of web streams. It only ever reads bytes that are in memory, and
// Node's streams cost it more to load and to connect than all of its cryptography.

export class ReadableStream {
  #chunks = [];

  constructor(source) {
    source.start({ enqueue: (chunk) => this.#chunks.push(chunk), close() {} });
  }

  getReader() {
    const read = async () => ({ done: this.#chunks.length === 0, value: this.#chunks.shift() });
    return { read, releaseLock() {} };
  }

  /** Runs to the end at once, so that a failure anywhere gives no output at all. */
  pipeThrough({ transformer }) {
    const input = this.#chunks.splice(0);
    return new ReadableStream({
      start(controller) {
        transformer.start?.(controller);
        for (const chunk of input) {
          if (transformer.transform) transformer.transform(chunk, controller);
          else controller.enqueue(chunk);
        }
        transformer.flush?.(controller);
      },
    });
  }

  static bytesOf(stream) {
    return new Uint8Array(Buffer.concat(stream.#chunks.splice(0)));
  }
}

export class TransformStream {
  constructor(transformer) {
    this.transformer = transformer;
  }
}

export class Response {
  constructor(stream) {
    this.bytes = ReadableStream.bytesOf(stream);
  }

  async arrayBuffer() {
    return this.bytes.buffer;
  }

  async text() {
    return new TextDecoder().decode(this.bytes);
  }
}
