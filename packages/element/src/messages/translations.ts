import { de } from './de.js';
import { es } from './es.js';
import { fr } from './fr.js';
import { ja } from './ja.js';
import type { Messages } from './messages.js';
import { pt } from './pt.js';
import { zh } from './zh.js';

/** The tables beside English, by primary language subtag. */
export const translations: Record<string, Messages> = { de, fr, es, pt, ja, zh };
