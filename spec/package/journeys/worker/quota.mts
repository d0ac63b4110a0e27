// In the installed project, a copy of the recipe takes this file's place.
export { default, Quota } from '../../../../examples/recipes/durable-object.js';
