export default async function renew(_, response) {
  await response.revalidate('/classic');
  response.end();
}
