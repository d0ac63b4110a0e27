import { scenarios } from '../../flash-sale/scenarios.js';
import { CAPACITY } from '../../flash-sale/shop-database.js';
import { DURATION, SPAN } from '../../flash-sale/simulate.js';
import { count } from '../../format.js';
import { find, setText, whenSeen } from '../dom.js';
import { type JobResult, jobRunner } from './job-runner.js';
import { COLOURS, lineChart } from './line-chart.js';

/** Where no load is drawn, since a logarithmic axis has no zero. */
const FLOOR = 1;

/** Adds a card for each scenario of the flash sale, with a switch for its defence. */
export function startOriginFailures(): void {
  const template = find<HTMLTemplateElement>('#failure');
  for (const [index, { name, story, defence }] of scenarios.entries()) {
    const card = document.importNode(find('article', template.content), true);
    card.ariaLabel = name;
    setText(find('h3', card), name);
    setText(find('.story', card), `${story}.`);
    setText(find('.defence', card), defence);
    find('#failures').append(card);
    play(card, index);
  }
}

function play(card: HTMLElement, scenario: number): void {
  const toggle = find<HTMLInputElement>('input', card);
  const summary = find('.outcome', card);
  const chart = createChart(find('canvas', card));
  const run = jobRunner('flashSale', show, (message) => setText(summary, message));

  function show({ load, queries, reads, failedReads }: JobResult<'flashSale'>): void {
    const colour = failedReads > 0 ? COLOURS.red : COLOURS.teal;
    Object.assign(chart.data.datasets[0], {
      data: load.map((y, span) => ({ x: (span * SPAN) / 1000, y: y || FLOOR })),
      borderColor: colour,
      backgroundColor: `${colour}30`,
    });
    chart.update();
    summary.classList.toggle('problem', failedReads > 0);
    setText(
      summary,
      `${count(failedReads)} of ${count(reads)} reads failed. ` +
        `${count(queries)} queries, peaking at ${count(Math.max(...load))} a second.`,
    );
  }

  function restart(): void {
    setText(summary, 'Simulating…');
    run({ scenario, defended: toggle.checked });
  }

  toggle.onchange = restart;
  whenSeen(card, () => summary.textContent || restart());
}

function createChart(canvas: HTMLCanvasElement): ReturnType<typeof lineChart> {
  const seconds = DURATION / 1000;
  const lines = [
    { label: 'Queries a second', data: [], stepped: true, fill: 'start' },
    {
      label: "Database's capacity",
      data: [0, seconds].map((x) => ({ x, y: CAPACITY })),
      borderColor: COLOURS.grey,
      borderDash: [5, 4],
    },
  ];
  return lineChart(canvas, lines, {
    elements: { point: { radius: 0 }, line: { borderWidth: 1.5 } },
    scales: {
      x: { type: 'linear', min: 0, max: seconds, ticks: { callback: (time) => `${time} s` } },
      // Fixed, so that the picture with the defence compares with the one without.
      y: {
        type: 'logarithmic',
        min: FLOOR,
        max: 1e6,
        afterBuildTicks: (axis) => (axis.ticks = [100, 1e4, 1e6].map((value) => ({ value }))),
        ticks: { callback: (load) => count(Number(load)) },
      },
    },
    plugins: {
      legend: { display: false },
      tooltip: {
        callbacks: {
          title: ([{ parsed }]) => `At ${parsed.x} s`,
          label: ({ dataset, parsed: { y } }) => `${dataset.label}: ${count(y === FLOOR ? 0 : y!)}`,
        },
      },
    },
  });
}
