import { revalidatePath, revalidateTag } from 'next/cache';
import { connection } from 'next/server';
import { titleAsData } from '../data.js';

export async function GET() {
  await connection();
  return new Response(`<output>${await titleAsData()}</output>`);
}

export async function POST(request) {
  const { path, tag, profile } = await request.json();
  if (path) revalidatePath(path);
  else revalidateTag(tag, profile);
  return new Response();
}
