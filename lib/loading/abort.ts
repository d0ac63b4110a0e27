export { abortable } from '../core/abort.js';
