import { register } from './register/register.js';

export { redirectAll, sharedCluster, sharedSentinel, standInAt } from './register/servers.js';
export { sharedStandIn } from './clients/shared.js';

// This entry alone is loaded for its effect, as `sideEffects` in package.json says.
register();
