const MOST_SPARES = 3;
const KEPT_MS = 1000;

/**
 * Picture-sized buffers that can be filled again. A new one for each frame costs more in page faults and garbage collection
 * than comparing it does. A still page keeps none.
 */
export class SpareBuffers {
  #spares: ArrayBufferLike[] = [];
  readonly #expiry = setTimeout(() => (this.#spares = []), KEPT_MS).unref();

  /** Its contents are left over from any earlier use. */
  take(byteLength: number): ArrayBufferLike {
    const spare = this.#spares.pop();
    return spare?.byteLength === byteLength ? spare : Buffer.allocUnsafeSlow(byteLength).buffer;
  }

  put(buffer: ArrayBufferLike): void {
    if (this.#spares.length < MOST_SPARES) this.#spares.push(buffer);
    this.#expiry.refresh();
  }
}
