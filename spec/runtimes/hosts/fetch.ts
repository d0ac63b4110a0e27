// `cachedFetch` as a page's global and as a Worker, for fetch.spec.ts.
import { cachedFetch } from 'keyloft/fetch';

const shared = cachedFetch({ maxMemory: '1mb', maxWait: 1000 });
const own = cachedFetch({ maxMemory: '1mb', shared: false });

/** The body, if the response says rightly where it is from. */
export async function read(url: string, init?: RequestInit, isShared = true) {
  const response = await (isShared ? shared : own)(url, init);
  return response.clone().url.endsWith(url) ? response.text() : `from ${response.url}`;
}

export default {
  async fetch(request: Request) {
    const { url, init, leaves } = await request.json();
    const answer = read(url, init);
    return new Response(leaves ? '' : await answer);
  },
};
