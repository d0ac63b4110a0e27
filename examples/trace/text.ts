// From a file's bytes to its text.
import { Inflate } from 'pako';

/** The largest log that is read, measured after decompression. */
export const MAX_MEGABYTES = 128;

/** The text of a UTF-8 file, plain or gzipped. Bytes that are not UTF-8 become U+FFFD. */
export function toText(bytes: Uint8Array): string {
  checkSize(bytes.length);
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  return isGzip ? gunzip(bytes) : new TextDecoder().decode(bytes);
}

/** Browsers' own DecompressionStream refuses joined files, as `cat access.log.*.gz` makes. */
function gunzip(bytes: Uint8Array): string {
  const decoder = new TextDecoder();
  const inflate = new Inflate();
  let text = '';
  let size = 0;
  inflate.onData = (chunk) => {
    checkSize((size += chunk.length));
    text += decoder.decode(chunk, { stream: true });
  };
  inflate.push(bytes, true);
  if (inflate.err) throw new Error('The gzip file is damaged or cut short');
  return text + decoder.decode();
}

function checkSize(size: number): void {
  if (size <= MAX_MEGABYTES * 2 ** 20) return;
  throw new Error(`The log is larger than ${MAX_MEGABYTES} MB. Use a part of it`);
}
