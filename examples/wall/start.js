import { createHost } from '@browser-stream/daemon';
import { runExample } from '../run.js';

const PAGES = ['index.html', 'sign-in.html', 'text.html', 'animation.html'];

await runExample(async ({ siteUrl, closeLater, browserArgs }) => {
  const host = closeLater(await createHost({ args: browserArgs }));
  const sessions = [];
  for (const page of PAGES) sessions.push(await host.createSession({ url: siteUrl + page, label: page }));

  // One session's agent asks for help, as it could from any language, and so comes first on the wall.
  const handoffUrl = sessions[1].agentUrl.replace('ws', 'http').replace('/cdp?', '/handoff?');
  const body = JSON.stringify({
    instructions: 'Sign in as demo, with the password open-sesame',
    timeout: '1h',
    wait: false,
  });
  await fetch(handoffUrl, { method: 'POST', body });
  return host.viewerUrl;
});
