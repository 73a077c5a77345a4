import type { ClientMessages } from '@browser-stream/protocol';
import type { StreamClient } from './stream-client.js';
import { StreamError } from './stream-error.js';

/** Options of `uploadFiles`. */
export interface UploadOptions {
  /** Called with the share that has been sent, from 0 to 1. */
  onProgress?: (share: number) => void;
  signal?: AbortSignal;
}

type FileMessage = ClientMessages['upload' | 'drop' | 'paste'];

function requestUrls(client: StreamClient, request: FileMessage, files: File[]): Promise<string[]> {
  const { type, id } = request;
  const stops: (() => void)[] = [];
  return new Promise<string[]>((resolve, reject) => {
    const fail = (reason: string): void => reject(new StreamError('upload', reason));
    stops.push(
      client.on('upload_urls', (answer) => answer.id === id && resolve(answer.urls)),
      client.on('notice', ({ code, message }) => code === `${type}-failed` && fail(message)),
      client.on(
        'prompt',
        ({ prompt }) => type === 'upload' && prompt?.id !== id && fail('The page is no longer asking for a file.'),
      ),
      client.on('state', () => fail('The connection was lost. Choose the file again.')),
    );
    const listed = files.map(({ name, size, webkitRelativePath }) => ({
      name,
      size,
      path: webkitRelativePath || undefined,
    }));
    const sent = client.canControl && client.send({ ...request, files: listed });
    if (!sent) fail('This viewer cannot upload files now.');
  }).finally(() => stops.forEach((stop) => stop()));
}

// `fetch` cannot report the progress of an upload.
function put(url: string, file: File, onSent: (bytes: number) => void, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    signal?.addEventListener('abort', () => request.abort());
    request.upload.onprogress = ({ loaded }) => onSent(loaded);
    request.onloadend = () => {
      const reason =
        request.status === 413 && !request.getResponseHeader('Content-Type')?.startsWith('text/plain')
          ? 'A proxy on the way refused a file this large.'
          : request.responseText.slice(0, 300);
      if (request.status === 204) resolve();
      else reject(new StreamError('upload', reason || `${file.name} could not be sent. Choose it again.`));
    };
    request.open('PUT', url);
    request.send(file);
  });
}

/** Answers a `file` prompt. The files go over HTTP, so they hold up neither input nor pictures. */
export function uploadFiles(
  client: StreamClient,
  promptId: number,
  files: File[],
  options: UploadOptions = {},
): Promise<void> {
  return sendFiles(client, { type: 'upload', id: promptId, files: [] }, files, options);
}

/** Sends a message with its `files` filled in, and then the files themselves. */
export async function sendFiles(
  client: StreamClient,
  request: FileMessage,
  files: File[],
  { onProgress, signal }: UploadOptions,
): Promise<void> {
  const total = files.reduce((sum, file) => sum + file.size, 0);
  const urls = await requestUrls(client, request, files);
  let done = 0;
  onProgress?.(0);
  for (const [index, file] of files.entries()) {
    const url = client.fileUrl(urls[index]);
    if (!url) throw new StreamError('upload', 'The server gave no address for the file.');
    await put(url, file, (bytes) => onProgress?.((done + bytes) / (total || 1)), signal);
    done += file.size;
  }
}
