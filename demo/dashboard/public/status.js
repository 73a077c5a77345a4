const POLL_MS = 300;
const TIMEOUT_MS = 5000;

/**
 * Calls `show(status)` with what the demo's server says, or with nothing while it is gone. It polls, because a browser
 * allows six connections to a server, and an event stream would keep one for each open dashboard.
 */
export async function watchStatus(show) {
  for (;;) {
    const request = fetch('status.json', { signal: AbortSignal.timeout(TIMEOUT_MS) });
    show(await request.then((response) => response.json()).catch(() => undefined));
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
