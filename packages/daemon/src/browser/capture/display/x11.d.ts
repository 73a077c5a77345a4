// The little of the `x11` package that is used here. It ships no types.
declare module 'x11' {
  import type { EventEmitter } from 'node:events';
  import type { Duplex } from 'node:stream';

  type Callback<Result> = (error: Error | null, result: Result) => void;

  export interface Extensions {
    composite: { majorOpcode: number; RedirectSubwindows(window: number, update: number): void };
    damage: { Create(id: number, drawable: number, level: number): void };
  }

  export interface XEvent {
    name: string;
    wid: number;
    overrideRedirect?: number | boolean;
    drawable?: number;
    area?: { w: number; h: number };
  }

  export interface Client extends EventEmitter {
    seq_num: number;
    pack_stream: { put(request: Buffer): void; submit(): void };
    require<Name extends keyof Extensions>(name: Name, callback: Callback<Extensions[Name]>): void;
    AllocID(): number;
    InternAtom(onlyIfExists: boolean, name: string, callback: Callback<number>): void;
    ChangeWindowAttributes(window: number, values: { eventMask: number }): void;
    SendEvent(window: number, propagate: number, eventMask: number, event: Buffer): void;
    WarpPointer(from: number, to: number, ...boxThenPoint: number[]): void;
  }

  export interface Display {
    client: Client;
    resource_mask: number;
    screen: { root: number }[];
  }

  const x11: {
    eventMask: { SubstructureNotify: number };
    createClient(
      options: { display: string; stream: Duplex; auth: { name: string; data: string } },
      callback: Callback<Display>,
    ): Client;
  };
  export default x11;
}
