import { count, percent } from '../../format.js';
import { POLICIES } from '../../replay.js';
import type { Workload } from '../../workloads.js';
import { element, find, setText, whenSeen } from '../dom.js';
import { type JobResult, jobRunner } from './job-runner.js';
import type { Source } from './jobs.js';
import { COLOURS, lineChart } from './line-chart.js';

/** Shapes tell the lines apart where colours cannot. */
const MARKERS = ['circle', 'triangle', 'rect', 'rectRot', 'crossRot'] as const;
const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact' });

/** Draws hit ratio against capacity, and again whenever the workload changes. */
export function startHitRatio(): void {
  const workload = find<HTMLSelectElement>('#workload');
  const file = find<HTMLInputElement>('#log');
  const column = find<HTMLInputElement>('#column');
  const skip = find<HTMLInputElement>('#skip');
  const progress = find<HTMLProgressElement>('#progress');
  const status = find('#replay-status');
  const summary = find('#log-summary');
  const table = find('#ratios tbody');
  const chart = createChart();
  let log: File | undefined;
  const run = jobRunner('hitRatio', add, (message) => {
    progress.hidden = true;
    status.className = 'problem';
    setText(status, message);
  });

  function add(result: JobResult<'hitRatio'>): void {
    const { capacity, ratios } = result;
    ratios.forEach((y, line) => chart.data.datasets[line].data.push({ x: capacity, y }));
    chart.options.scales!.x!.max = result.distinct;
    chart.update();
    table.append(row('td', [count(capacity), ...ratios.map(percent)]));
    progress.value = result.progress;
    progress.hidden = result.progress === 1;
    const requests = `${count(result.requests)} requests for ${count(result.distinct)} keys`;
    setText(status, `${progress.hidden ? 'Replayed' : 'Replaying'} ${requests}`);
    setText(summary, result.summary.join('\n'));
  }

  function restart(): void {
    const source = chosenSource();
    find('#log-layout').hidden = 'workload' in source;
    for (const line of chart.data.datasets) line.data = [];
    chart.update();
    table.replaceChildren();
    progress.removeAttribute('value');
    progress.hidden = false;
    status.className = '';
    setText(status, 'Reading…');
    setText(summary, '');
    run(source);
  }

  function chosenSource(): Source {
    if (!log || workload.value !== 'log') return { workload: workload.value as Workload };
    return { log, column: column.value, skip: skip.value ? +skip.value : undefined };
  }

  function open(chosen: File): void {
    // Another log's column, or its header, would be silently wrong for this one.
    if (chosen.name !== log?.name) column.value = skip.value = '';
    log = chosen;
    Object.assign(find('#own-log'), { text: chosen.name, hidden: false, disabled: false });
    workload.value = 'log';
    restart();
  }

  find('#ratios thead').append(row('th', ['Capacity', ...POLICIES]));
  workload.onchange = find('#log-layout').onchange = restart;
  find('#open-log').onclick = () => file.click();
  file.onchange = () => {
    if (file.files?.length) open(file.files[0]);
    // Or choosing the same file again, once it is corrected, would not count as a change.
    file.value = '';
  };
  whenSeen(find('#hit-ratio .card'), () => status.textContent || restart());
}

function createChart(): ReturnType<typeof lineChart> {
  const colours = Object.values(COLOURS);
  const lines = POLICIES.map((policy, line) => ({
    label: policy,
    data: [],
    borderColor: colours[line],
    backgroundColor: colours[line],
    // The default policy is thick and lies underneath, so a line that coincides with it still shows.
    borderWidth: line === 0 ? 4 : 1.5,
    order: -line,
    pointStyle: MARKERS[line],
    pointRadius: 4,
    clip: 8,
  }));
  return lineChart(find('#hit-ratio canvas'), lines, {
    scales: {
      x: {
        type: 'logarithmic',
        min: 1,
        title: { display: true, text: 'Capacity in entries' },
        // Labels between the powers of ten would run together on a narrow screen.
        ticks: {
          maxRotation: 0,
          autoSkip: false,
          callback(size) {
            const labelled = this.max < 100 ? /^[125]0*$/ : /^10*$/;
            return labelled.test(`${size}`) ? COMPACT.format(+size) : null;
          },
        },
      },
      y: {
        min: 0,
        title: { display: true, text: 'Hit ratio' },
        ticks: { callback: (ratio) => `${count(100 * Number(ratio))}%`, precision: 2 },
      },
    },
    plugins: {
      legend: { reverse: true, labels: { usePointStyle: true, boxHeight: 8 } },
      tooltip: {
        itemSort: (a, b) => b.parsed.y! - a.parsed.y!,
        callbacks: {
          title: ([{ parsed }]) => `${count(parsed.x!)} entries`,
          label: ({ dataset, parsed }) => `${dataset.label}: ${percent(parsed.y!)}`,
        },
      },
    },
  });
}

function row(tag: 'td' | 'th', cells: string[]): HTMLElement {
  return element('tr', '', ...cells.map((text) => element(tag, '', text)));
}
