import { onSubmit, say } from './form.js';
import { requireStage } from './stage.js';

requireStage('signed-in');

async function sha256(file) {
  const digest = await crypto.subtle.digest('SHA-256', await file.arrayBuffer());
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

onSubmit(async ({ paper, date, artwork, dedication }) => {
  if (!confirm(`Print ${artwork.name} on ${paper}?`)) return say('The order was not placed.');
  const checksum = await sha256(artwork).catch(() => undefined);
  if (!checksum) return say('That file could not be read. Choose it again.', 'warn');
  const order = {
    Paper: paper,
    'Delivery date': date,
    Artwork: `${artwork.name} (${artwork.size} bytes)`,
    'SHA-256': checksum,
    ...(dedication && { Dedication: dedication }),
  };
  localStorage.setItem('order', JSON.stringify(order));
  say(`Ordered ${artwork.name} on ${paper} for ${date}`);
  location.assign('receipt.html');
});
