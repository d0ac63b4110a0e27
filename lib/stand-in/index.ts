export type { Address } from './address.js';
export type { CustomHandler, CustomReply, DefineOptions } from './custom.js';
export type { Link, LinkListener } from './connection.js';
export type { CommandMatcher, SentCommand } from './server/faults.js';
export type { ReplyValue } from '../protocol/reply.js';
export { realClock } from './real-clock.js';
export type { ServerName } from '../protocol/versions.js';
export type { ScriptLimits } from './scripting/limits.js';
export {
  StandIn,
  type CommandLog,
  type ConnectOptions,
  type DropOptions,
  type FailOptions,
  type FaultOptions,
  type StandInOptions,
} from './stand-in.js';
export type { SlotMove } from './cluster/slot-move.js';
export {
  StandInCluster,
  type SlotName,
  type StandInClusterOptions,
} from './cluster/stand-in-cluster.js';
export type { Deployment, DeploymentOptions } from './deployment/deployment.js';
export type { NodeRole, StandInNode } from './deployment/node.js';
export { StandInSentinel, type StandInSentinelOptions } from './sentinel/stand-in-sentinel.js';
