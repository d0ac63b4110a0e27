import { title } from '../data.js';

export default async function Post() {
  return <output>{await title('post')}</output>;
}
