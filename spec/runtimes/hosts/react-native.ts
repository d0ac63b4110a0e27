// For Node, once the first import has cut it down to what React Native provides.
import { finish, isPolyfilled } from './react-native-globals.js';
import { runChecks } from '../checks/check.js';
import { cachingChecks, portableChecks } from '../checks/portable.js';

void runChecks(isPolyfilled ? portableChecks : cachingChecks).then((results) =>
  finish(JSON.stringify(results)),
);
