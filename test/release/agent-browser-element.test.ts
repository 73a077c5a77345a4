import { describe, expect, onTestFinished, test } from 'vitest';
import { describeConnection } from '../element/connection.suite.ts';
import { openElement, site, useServer, useViewerBrowser } from '../support/rigs/connection.ts';
import { startServer } from '../support/servers.ts';

useViewerBrowser();

describe('the element on agent-browser@0.41.2', () => {
  useServer('agent-browser@0.41.2');
  describeConnection('agent-browser@0.41.2');
});

test('the controls are read-only against agent-browser', async () => {
  const server = await startServer('agent-browser@0.41.2', { url: `${site.url}/red` });
  onTestFinished(server.close);
  const page = await openElement(server.url, { attributes: 'controls' });
  const address = page.getByRole('textbox', { name: 'Address' });
  await expect.poll(() => address.inputValue()).toBe(`${site.url}/red`);
  expect(await address.isEditable()).toBe(false);
  expect(await page.locator('[part=tab]').count()).toBe(1);
  expect(await page.locator('[part=toolbar] button:enabled').allInnerTexts()).toEqual(['Full screen']);
});
