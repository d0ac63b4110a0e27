// Builds dist/, and brings the `exports` of package.json into line with tsconfig.entries.json.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildCode } from './build/code.js';
import { EXPORTS, ROOT } from './build/entries.js';
import { buildTypes } from './build/types.js';

const dist = join(ROOT, 'dist');
const manifestPath = join(ROOT, 'package.json');
const manifest = JSON.parse(readFileSync(manifestPath, 'utf8'));

if (JSON.stringify(manifest.exports) !== JSON.stringify(EXPORTS)) {
  writeFileSync(manifestPath, `${JSON.stringify({ ...manifest, exports: EXPORTS }, null, 2)}\n`);
}

rmSync(dist, { recursive: true, force: true });
await Promise.all([buildTypes(dist), buildCode(dist, Object.keys(manifest.peerDependencies))]);
