import { Visitor } from 'rolldown/utils';

/**
 * Turns each static block into a private static field that runs the same code. React Native's Babel
 * preset refuses static blocks, and a lower build target would also rewrite every private field.
 */
export function lowerStaticBlocks(statement, text) {
  const StaticBlock = ({ start, end }) => {
    text.update(start, start + 'static'.length, `static #block${start}=(()=>`);
    text.appendLeft(end, ')();');
  };
  new Visitor({ StaticBlock }).visit({ type: 'Program', body: [statement] });
}
