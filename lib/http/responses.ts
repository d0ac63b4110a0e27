/** All of a response but its body. It is plain data, so any request of a Worker may use it. */
export interface Head {
  readonly status: number;
  readonly statusText: string;
  readonly fields: Readonly<Record<string, string>>;
  readonly url: string;
  readonly type: ResponseType;
}

/** A response that is made here, and says where it came from as one from `fetch` does. */
export function respond(head: Head, body: BodyInit | null): Response {
  const { status, statusText, fields } = head;
  return locate(new Response(body, { status, statusText, headers: fields }), head);
}

/** Gives a response, and its clones, what the constructor does not take. */
function locate(response: Response, from: Pick<Head, 'url' | 'type'>): Response {
  return Object.defineProperties(response, {
    url: { value: from.url },
    type: { value: from.type },
    clone: { value: clone },
  });
}

function clone(this: Response): Response {
  return locate((Object.getPrototypeOf(this) as Response).clone.call(this), this);
}
