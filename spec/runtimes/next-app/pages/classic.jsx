import { readFile } from 'node:fs/promises';

export async function getStaticProps() {
  return { props: { title: await readFile(process.env.TITLE_FILE, 'utf8') } };
}

export default function Classic({ title }) {
  return <output>{title}</output>;
}
