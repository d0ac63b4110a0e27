export default {
  async test(_controller, { site }) {
    const seen = [];
    const send = (caller, path) =>
      site.fetch(`http://site/${path}`, { headers: { 'CF-Connecting-IP': caller } });
    const visit = async (caller) => {
      const { status, headers } = await send(caller, '');
      seen.push([caller, status, headers.get('Retry-After') ?? []].flat().join(' '));
    };
    for (const caller of ['ada', 'ada', 'ada', 'bo']) await visit(caller);
    await scheduler.wait(1100);
    await visit('ada');
    console.log(seen.join(', '));

    const logIn = async (...callers) => {
      const responses = await Promise.all(callers.map((caller) => send(caller, 'login')));
      await Promise.all(responses.map((response) => response.text()));
      return responses.filter(({ ok }) => ok).length;
    };
    const allowed = [await logIn('ada', 'ada', 'ada', 'ada', 'ada'), await logIn('bo', 'bo')];
    // A Durable Object is dropped from memory after ten idle seconds.
    await scheduler.wait(12_000);
    allowed.push(await logIn('ada'), await logIn('bo', 'bo'));
    if (allowed.join() !== '3,2,0,1') throw new Error(`Logins allowed: ${allowed.join()}`);
  },
};
