// What the media page uses that TypeScript's library does not describe.

interface BrowserTab {
  id: number;
  audible?: boolean;
}

interface ExtensionApi {
  debugger: { getTargets(): Promise<{ id: string; tabId?: number }[]> };
  tabCapture: { getMediaStreamId(options: { targetTabId?: number }): Promise<string> };
  tabs?: {
    query(filter: { audible: boolean }): Promise<BrowserTab[]>;
    onUpdated: { addListener(listener: (tabId: number, change: Partial<BrowserTab>) => void): void };
  };
}

export const { chrome, MediaStreamTrackProcessor, reportToDaemon } = globalThis as unknown as {
  chrome: ExtensionApi;
  MediaStreamTrackProcessor: new <Item>(options: { track: MediaStreamTrack; maxBufferSize: number }) => {
    readable: ReadableStream<Item>;
  };
  reportToDaemon(json: string): void;
};

export const { fromBase64 } = Uint8Array as unknown as { fromBase64(text: string): Uint8Array<ArrayBuffer> };

export function toBase64(chunk: EncodedVideoChunk | EncodedAudioChunk): string {
  const bytes = new Uint8Array(chunk.byteLength) as Uint8Array & { toBase64(): string };
  chunk.copyTo(bytes);
  return bytes.toBase64();
}

/** Hands on each frame or block of a track, until the track is stopped. */
export function readTrack<Item>(
  track: MediaStreamTrack,
  maxBufferSize: number,
  write: (item: Item) => void,
): Promise<void> {
  return new MediaStreamTrackProcessor<Item>({ track, maxBufferSize }).readable.pipeTo(new WritableStream({ write }));
}
