import type { StreamClient } from '@browser-stream/client';
import type { LitElement, ReactiveController } from 'lit';
import type { LanguageController } from './language.js';

/** What controllers need of the element. */
export interface Host extends LitElement {
  readonly client: StreamClient | undefined;
  readonly viewOnly: boolean;
  readonly language: LanguageController;
}

/** A controller that is told of each new client. The last one's listeners go with it. */
export interface ClientController extends ReactiveController {
  attach(client: StreamClient): void;
  detach?(): void;
}

/** Whether input and answers from this viewer would count. */
export function isInteractive({ client, viewOnly }: Host): boolean {
  return client !== undefined && client.state !== 'closed' && client.canControl && !viewOnly;
}

export function find<Found extends HTMLElement = HTMLElement>(host: Host, selector: string): Found | null {
  return host.shadowRoot?.querySelector<Found>(selector) ?? null;
}
