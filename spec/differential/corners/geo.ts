// The corners of the geo commands' options, which random sequences seldom reach.

import { withCounters } from './counters.js';
import { lines } from './lines.js';

const towns = 'GEOADD g 13.36 38.11 a 15.08 37.5 b 12.75 38.78 c 17.24 38.79 d 14 36.9 e';
const around = 'FROMLONLAT 15 37.7 BYRADIUS 300 km';

export const geoCorners = {
  'a search reads its key before its arguments': withCounters(
    lines(`
      GEOADD g 1 1 a; GEOSEARCH g FROMMEMBER b BYRADIUS 1 m; GEOSEARCH missing FROMMEMBER a ASC ASC ASC
      GEORADIUS g 1 1 1 m ANY; GEORADIUS a-string 1 1 1 m ANY; GEORADIUSBYMEMBER_RO g a 1 yd
      GEOSEARCHSTORE d g FROMMEMBER a BYRADIUS 1 m WITHDIST; GEORADIUS g 1 1 1 km STORE d`),
  ),
  'GEOADD: conditions, edges and spellings': lines(`
    GEOADD g XX 1 1 a; EXISTS g; GEOADD g NX XX 1 1 a; GEOADD g NX CH XX; GEOADD g GT 1 1 a
    GEOADD g CH 1 1 a 2 2 a 2 2 a; GEOADD g 1 1 b 181 0 c; GEOADD a-string 181 0 c
    GEOADD g 0 85.05112879 c; GEOADD g -0 -0 c 0x10 1e1 d; GEOADD g inf 0 e; GEOADD g nan 0 e
    GEOADD g 1 1 a 2; GEOPOS g; GEOHASH g; GEOPOS missing a; GEOHASH missing a; GEOPOS a-string
    GEODIST g a a; GEODIST g a c FT; GEODIST g a c m m; GEODIST missing a b yd; GEODIST a-string a b yd
    GEOADD g -170 -2 far 10 2 near; GEODIST g far near; GEODIST g a c km\0x; GEOADD g XX\0x 1 1 z`),
  'an unsorted search goes block by block, and ANY stops early': lines(`
    ${towns}; GEOSEARCH g ${around}; GEOSEARCH g ${around} COUNT 2 ANY
    GEOSEARCH g ${around} ANY COUNT 3 DESC; GEOSEARCH g ${around} COUNT 2 DESC
    GEOSEARCH g FROMMEMBER a BYBOX 700 300 km; GEOSEARCH g FROMMEMBER a BYRADIUS 30000 km
    GEOSEARCHSTORE d g ${around} COUNT 2 ANY; GEORADIUS g 15 37.7 300 km COUNT 1 ANY STORE e
    GEOADD line 179.7 -16.3 a 179.2 -15.7 b -179.5 -16 c
    GEOSEARCH line FROMLONLAT 179.34 -15.52 BYRADIUS 329 km`),
  'members at one place keep their order': lines(`
    GEOADD g 1 1 c 1 1 a 1 1 b 1.001 1 d; GEOSEARCH g FROMMEMBER a BYRADIUS 1 km ASC
    GEOSEARCH g FROMMEMBER a BYRADIUS 1 km DESC; GEOSEARCH g FROMMEMBER a BYRADIUS 1 km COUNT 2
    GEOSEARCH g FROMMEMBER a BYRADIUS 1 km COUNT 2 DESC; GEOSEARCH g FROMMEMBER a BYRADIUS 1 m`),
  'searches: sizes, repeats and missing keys': lines(`
    ${towns}; GEOSEARCH g FROMLONLAT 0 0 BYRADIUS 0 m; GEOSEARCH g FROMLONLAT 0 0 BYBOX 0 0 m
    GEOSEARCH g FROMMEMBER a BYRADIUS inf m ASC; GEOSEARCH g FROMMEMBER a BYRADIUS 1e30 km ASC
    GEOSEARCH g FROMMEMBER a BYBOX 50000 50000 km ASC; GEOSEARCH g FROMMEMBER a BYRADIUS nan m
    GEOSEARCH g FROMMEMBER a FROMMEMBER b BYRADIUS 1 m BYRADIUS 200 km DESC ASC COUNT 1 COUNT 2
    GEOSEARCH g ${around} COUNT 9223372036854775807; GEOSEARCH g ${around} COUNT
    GEOSEARCH missing FROMMEMBER a BYRADIUS 1 m; GEOSEARCH missing FROMMEMBER a BYRADIUS -1 m
    GEOSEARCH g ${around} WITHHASH WITHCOORD WITHDIST; GEOSEARCH g ${around} STORE d
    GEORADIUSBYMEMBER missing a x y; GEORADIUSBYMEMBER g z x y; GEORADIUS g 1 1 1 m STORE`),
  'a stored search replaces any type and deadline, and an empty one deletes': lines(`
    ${towns}; SET d v EX 100; GEOSEARCHSTORE d g ${around}; TTL d; OBJECT ENCODING d
    GEOSEARCHSTORE d missing ${around}; EXISTS d; GEORADIUS g 0 0 1 m STORE a-list; EXISTS a-list
    GEORADIUS g 15 37.7 300 km STOREDIST x STORE y; EXISTS x; GEOSEARCHSTORE g g ${around} COUNT 2
    GEORADIUSBYMEMBER missing a 1 m STORE y; EXISTS y; GEOSEARCHSTORE d a-string ${around}`),
};
