export default {
  async test(_controller, { site }) {
    const seen = [];
    const visit = async (caller) => {
      const request = { headers: { 'CF-Connecting-IP': caller } };
      const { status, headers } = await site.fetch('http://site/', request);
      seen.push([caller, status, headers.get('Retry-After') ?? []].flat().join(' '));
    };
    for (const caller of ['ada', 'ada', 'ada', 'bo']) await visit(caller);
    await scheduler.wait(1100);
    await visit('ada');
    console.log(seen.join(', '));
  },
};
