import { Database, type JsonValue } from 'keyloft';
import { expectTypeOf } from 'vitest';

interface User {
  name: string;
  nickname?: string;
  friends: User[];
}

declare const user: User;
declare const path: string;
const db = new Database();

db.jsonSet('k', '$', user);
db.jsonMerge('k', '$', { nickname: null });
db.jsonArrappend('k', '$.friends', [user]);
db.jsonMset([
  ['a', '$', user],
  ['b', '$', 1],
]);
export const store = <Value extends JsonValue>(value: Value) => db.jsonSet('k', '$', value);
// @ts-expect-error A date would not come back.
db.jsonSet('k', '$', { at: new Date() });
// @ts-expect-error JSON has no undefined.
db.jsonSet('k', '$', undefined);

expectTypeOf(db.jsonGet('k')).toEqualTypeOf<JsonValue>();
expectTypeOf(db.jsonGet<User>('k')).toEqualTypeOf<User | null>();
expectTypeOf(db.jsonGet<string>('k', '$..name')).toEqualTypeOf<string[] | null>();
expectTypeOf(db.jsonGet<string>('k', '.name')).toEqualTypeOf<string | null>();
expectTypeOf(db.jsonGet<string>('k', path)).toEqualTypeOf<string | string[] | null>();
expectTypeOf(db.jsonMget<User>(['a', 'b'])).toEqualTypeOf<(User | null)[]>();
expectTypeOf(db.jsonArrpop<User>('k', '$.friends')).toEqualTypeOf<(User | null)[]>();
expectTypeOf(db.jsonNumincrby('k', '$.n', 1)).toEqualTypeOf<(number | null)[]>();
expectTypeOf(db.jsonNumincrby('k', '.n', 1)).toEqualTypeOf<number>();
expectTypeOf(db.jsonToggle('k', path)).toEqualTypeOf<boolean | (boolean | null)[]>();
expectTypeOf(db.jsonObjkeys('k')).toEqualTypeOf<string[] | null>();
const exact = db.with({ integers: 'bigint' });
expectTypeOf(exact.jsonNumincrby('k', '.n', 1n)).toEqualTypeOf<number | bigint>();
