import { connection } from 'next/server';
import { Suspense } from 'react';
import { title } from '../data.js';

async function Title() {
  await connection();
  return <output>{await title('live')}</output>;
}

export default function Live() {
  return (
    <Suspense>
      <Title />
    </Suspense>
  );
}
