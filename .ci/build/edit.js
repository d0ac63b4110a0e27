import MagicString from 'magic-string';
import { Visitor } from 'rolldown/utils';

/**
 * A plugin that calls each of `edits` for each top-level statement of a minified chunk.
 *
 * It also gives every statement a line of its own, since Node prints the line of an uncaught error.
 * The source map then has one position a line, which is all that a stack trace or a breakpoint needs.
 */
export function editStatements(...edits) {
  return {
    name: 'edit-statements',
    renderChunk(code) {
      const text = new MagicString(code);
      const program = this.parse(code);
      for (const statement of program.body) for (const edit of edits) edit(statement, text);
      const breakLines = ({ body }) => {
        for (const { start } of body) {
          text.appendLeft(start, '\n');
          text.addSourcemapLocation(start);
        }
      };
      const blocks = { Program: breakLines, BlockStatement: breakLines, ClassBody: breakLines };
      new Visitor({ ...blocks, SwitchCase: (it) => breakLines({ body: it.consequent }) }).visit(
        program,
      );
      return { code: text.toString(), map: text.generateMap() };
    },
  };
}
