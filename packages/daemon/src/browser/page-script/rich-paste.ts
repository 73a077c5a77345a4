// Besides scripts and handlers, which always go, these would act on the whole page instead of adding to the text.
const PAGE_WIDE_ELEMENTS = ['style', 'link', 'meta', 'base', 'title', 'form'];

type Sanitizing = HTMLElement & { setHTML?(html: string, options: object): void };

/** The local clipboard may hold another site's markup, which must not run as this page. */
function sanitize(html: string): string {
  const holder: Sanitizing = document.implementation.createHTMLDocument().body;
  holder.setHTML?.(html, { sanitizer: { removeElements: PAGE_WIDE_ELEMENTS, comments: false } });
  return holder.innerHTML;
}

function toDataUrl(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Does what a browser does with a paste that the page left alone. Returns false if only plain text will do. */
export async function insertRich(target: Element | null, text: string, html: string, files: File[]): Promise<boolean> {
  if (!target || getComputedStyle(target).getPropertyValue('-webkit-user-modify') !== 'read-write') return false;
  const images = text ? [] : files.filter(({ type }) => type.startsWith('image/'));
  for (const image of images) document.execCommand('insertImage', false, await toDataUrl(image));
  if (images.length) return true;
  const markup = html && sanitize(html);
  return Boolean(markup) && document.execCommand('insertHTML', false, markup);
}
