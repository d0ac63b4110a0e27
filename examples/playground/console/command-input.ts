/** How many lines the box grows to, after which it scrolls. */
const MOST_ROWS = 6;

/**
 * Runs what is entered. The arrow keys go through earlier entries. The box is a textarea, since an
 * input would join pasted lines into one command.
 */
export function readCommands(input: HTMLTextAreaElement, run: (text: string) => void): void {
  const history: string[] = [];
  let position = 0;
  let draft = '';

  function fit(): void {
    input.rows = input.value.split('\n', MOST_ROWS).length;
  }

  function recall(step: number): void {
    if (position === history.length) draft = input.value;
    position = Math.min(Math.max(position + step, 0), history.length);
    input.value = history[position] ?? draft;
    fit();
  }

  input.oninput = fit;
  input.form!.onsubmit = (event) => {
    event.preventDefault();
    const text = input.value.trim();
    input.value = '';
    fit();
    if (!text) return;
    position = history.push(text);
    run(text);
  };
  input.onkeydown = (event) => {
    if (event.isComposing || event.shiftKey) return;
    const { value, selectionStart } = input;
    // Within several lines, the arrow keys move the caret until it reaches the first or the last.
    if (event.key === 'ArrowUp' && !value.slice(0, selectionStart).includes('\n')) recall(-1);
    else if (event.key === 'ArrowDown' && !value.includes('\n', selectionStart)) recall(1);
    else if (event.key === 'Enter') input.form!.requestSubmit();
    else return;
    event.preventDefault();
  };
}
