import { element, find, setText } from '../dom.js';
import { readCommands } from './command-input.js';
import { KeyBrowser } from './key-browser.js';
import type { FromServer, Prompt, Style, ToServer } from './messages.js';

/** How many commands and replies stay on the page. */
const SCROLLBACK = 400;

/** Connects the prompt, its output and the key browser to a stand-in. */
export function startConsole(): void {
  const server = new Worker('server-worker.js', { type: 'module' });
  const send = (message: ToServer): void => server.postMessage(message);
  const run = (text: string): void => send({ kind: 'commands', text });
  const keys = new KeyBrowser((name) => send({ kind: 'choose', name }));
  const input = find<HTMLTextAreaElement>('#command');
  const filter = find<HTMLInputElement>('#filter');

  server.onerror = ({ message }) => print('error', message ?? 'The server could not start');
  server.onmessage = ({ data }: MessageEvent<FromServer>) => {
    if (data.kind === 'output') print(data.style, data.text);
    else if (data.kind === 'clear') find('#output').replaceChildren();
    else if (data.kind === 'storage') setText(find('#storage'), data.text);
    else if (data.kind === 'prompt') showPrompt(data);
    else keys.show(data);
  };

  readCommands(input, run);
  // A wait or a taller prompt takes room from the output, and would cover its last lines.
  new ResizeObserver(scrollToEnd).observe(find('#output'));
  for (const example of document.querySelectorAll<HTMLElement>('#examples button')) {
    example.onclick = () => {
      run(example.textContent.trim());
      // On a phone, the key browser comes between these buttons and their replies.
      find('.terminal').scrollIntoView({ block: 'nearest' });
    };
  }
  filter.oninput = () => {
    const isGlob = /[*?[\\]/.test(filter.value);
    send({ kind: 'filter', pattern: isGlob ? filter.value : `*${filter.value}*` });
  };
  find('#stop').onclick = () => {
    send({ kind: 'stop' });
    input.focus();
  };
  addEventListener('keydown', ({ key, repeat }) => {
    if (key === 'Escape' && !repeat) send({ kind: 'stop' });
  });
}

function showPrompt({ database, inTransaction, isWaiting, pending }: Prompt): void {
  setText(find('#prompt'), `${database ? `[${database}]` : ''}${inTransaction ? '(TX)' : ''}>`);
  setText(find('#pending'), pending.map((line) => `Next: ${line}`).join('\n'));
  find('#waiting').hidden = !isWaiting;
}

let scrolling = 0;

function print(style: Style, text: string): void {
  const output = find('#output');
  output.append(element('pre', style, text));
  if (output.childElementCount > SCROLLBACK) output.firstElementChild!.remove();
  scrollToEnd();
}

function scrollToEnd(): void {
  const output = find('#output');
  // Once a frame, since measuring lays the page out and MONITOR can print thousands of lines.
  cancelAnimationFrame(scrolling);
  scrolling = requestAnimationFrame(() => (output.scrollTop = output.scrollHeight));
}
