'use client';

import { createComponent, type EventName } from '@lit/react';
import * as React from 'react';
import { BrowserReplayElement } from './index.js';

const events = {
  onLoadedMetadata: 'loadedmetadata',
  onDurationChange: 'durationchange',
  onLoadedData: 'loadeddata',
  onCanPlay: 'canplay',
  onPlay: 'play',
  onPause: 'pause',
  onEnded: 'ended',
  onTimeUpdate: 'timeupdate',
  onSeeking: 'seeking',
  onSeeked: 'seeked',
  onRateChange: 'ratechange',
  onError: 'error',
};

/** `<browser-replay>` for React. Its handler props are named as a `<video>`'s are, and its `ref` is the element. */
export const BrowserReplay = createComponent<BrowserReplayElement, Record<keyof typeof events, EventName>>({
  react: React,
  tagName: 'browser-replay',
  elementClass: BrowserReplayElement,
  events: events as Record<keyof typeof events, EventName>,
  displayName: 'BrowserReplay',
});
