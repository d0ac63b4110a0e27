/** A run of bytes that both strings have: where it starts in each, and its length. */
export interface CommonRun {
  first: number;
  second: number;
  length: number;
}

/**
 * A longest common subsequence of `a` and `b`, as runs from the last to the first.
 *
 * This is the textbook dynamic programme over prefixes. Only two rows of lengths are kept, and one
 * bit a cell for the way back: whether dropping a byte of `a` is strictly better than dropping one
 * of `b`. Breaking ties that way picks the same subsequence as Redis.
 */
export function commonRuns(a: Uint8Array, b: Uint8Array): CommonRun[] {
  const dropsFirst = new Uint8Array(Math.ceil((a.length * b.length) / 8));
  let above = new Uint32Array(b.length + 1);
  let row = new Uint32Array(b.length + 1);
  for (let i = 0, cell = 0; i < a.length; i++) {
    for (let j = 0; j < b.length; j++, cell++) {
      if (a[i] === b[j]) {
        row[j + 1] = above[j] + 1;
      } else if (above[j + 1] > row[j]) {
        row[j + 1] = above[j + 1];
        dropsFirst[cell >>> 3] |= 1 << (cell & 7);
      } else {
        row[j + 1] = row[j];
      }
    }
    [above, row] = [row, above];
  }

  const runs: CommonRun[] = [];
  for (let i = a.length - 1, j = b.length - 1; i >= 0 && j >= 0;) {
    let length = 0;
    for (; i >= 0 && j >= 0 && a[i] === b[j]; i--, j--) length++;
    const cell = i * b.length + j;
    if (length > 0) runs.push({ first: i + 1, second: j + 1, length });
    else if (dropsFirst[cell >>> 3] & (1 << (cell & 7))) i--;
    else j--;
  }
  return runs;
}
