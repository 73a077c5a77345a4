import type { ClientMessages } from '@browser-stream/protocol';
import { StreamError } from '../stream-error.js';
import { sendFiles } from '../upload.js';
import type { Binding } from './binding.js';

const FOLDER_DROPPED = 'A folder cannot be dropped. Choose it with the page’s button.';

export type PasteFiles = (message: ClientMessages['paste'], files: File[]) => void;

/** What `fileInput` returns, for the `files` option of `bindInput`. Its argument is private to the two. */
export type FileInput = (binding: never) => unknown;

/**
 * Lets files be dropped on the picture and pasted. It is apart from `bindInput` so that a viewer that has no use for it
 * stays small. `onProgress` is given the share that has been sent, and then undefined.
 */
export function fileInput(onProgress?: (share?: number) => void): FileInput {
  return (binding: Binding): PasteFiles => {
    const { canvas, client, report } = binding;
    const send = (message: ClientMessages['drop' | 'paste'], files: File[]): void => {
      // The id only has to differ from those of prompts, which count up from 1, and of other transfers.
      const id = Math.ceil((1 + Math.random()) * 1e12);
      sendFiles(client, { ...message, id }, files, { onProgress })
        .finally(onProgress)
        .catch(report);
    };
    binding.listen(canvas, 'dragover', (event) => event.preventDefault());
    binding.listen(canvas, 'drop', (event) => {
      // The local browser would open the file in place of the host page.
      event.preventDefault();
      const { files, items } = event.dataTransfer!;
      const at = binding.locate(event);
      if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory))
        report(new StreamError('upload', FOLDER_DROPPED));
      else if (at && files.length) send({ type: 'drop', id: 0, files: [], x: at.x, y: at.y }, [...files]);
    });
    return send;
  };
}
