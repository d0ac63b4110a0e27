/** The first values of the settings that only a server has. */
export const defaultLimits = {
  maxClients: 10_000,
  /** After how many seconds an idle client is closed, or 0 for never. */
  idleTimeout: 0,
  /** How many keys are tracked for clients that cache, or 0 for any number. */
  trackedKeys: 1_000_000,
  /** In microseconds. A negative one turns the log off. */
  slowLogThreshold: 10_000,
  slowLogLength: 128,
};

export type ServerLimits = typeof defaultLimits;
