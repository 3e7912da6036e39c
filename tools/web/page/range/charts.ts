// Three charts against distance, each with the saved weapon as a dashed ghost.
import {
  Chart,
  ChartDataset,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import { figure, html } from "../dom";
import { fontFamily, palette } from "../palette";

Chart.register(Filler, Legend, LinearScale, LineController, LineElement, PointElement, Tooltip);
Object.assign(Chart.defaults, { color: palette.dim, borderColor: palette.line });
Object.assign(Chart.defaults.font, { family: fontFamily, size: 11 });

type Reading = number | null;

export interface Curves {
  rounds: number;
  distances: number[];
  duels: { kill_seconds: Reading; low: Reading; high: Reading; damage_per_second: Reading }[];
  shots_to_kill: Record<string, Reading[]>;
}

type Line = ChartDataset<"line", { x: number; y: number }[]>;

const ZONE_COLOURS = [palette.critical, palette.accent, palette.green, palette.blue];

function lineOf(curves: Curves, readings: Reading[], style: Partial<Line>): Line {
  return {
    data: curves.distances.map((x, n) => ({ x, y: readings[n] ?? NaN })),
    borderWidth: 2,
    backgroundColor: style.borderColor as string,
    ...style,
  };
}

/** One chart, and under it the same in words. */
class DistanceChart {
  readonly element: HTMLElement;
  private readonly chart: Chart<"line", Line["data"]>;
  private readonly summary: HTMLElement;

  constructor(
    id: string,
    title: string,
    unit: string,
    private readonly linesOf: (curves: Curves) => Line[],
    hasLegend = false,
  ) {
    const canvas = html("canvas", { role: "img", "aria-label": `${title} against distance` });
    this.summary = html("output", { id });
    this.element = html(
      "figure",
      {},
      html("figcaption", {}, title, this.summary),
      html("div", {}, canvas),
    );
    const isNamed = (label: string | undefined): boolean =>
      Boolean(label) && !label?.startsWith("saved");
    this.chart = new Chart(canvas, {
      type: "line",
      data: { datasets: [] },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "nearest", axis: "x", intersect: false },
        elements: { point: { radius: 0 } },
        scales: {
          x: {
            type: "linear",
            min: 0,
            ticks: { maxTicksLimit: 7, maxRotation: 0, callback: (value) => `${value} ${unit}` },
          },
          y: {
            type: "linear",
            beginAtZero: true,
            grace: "8%",
            ticks: { maxTicksLimit: 5, precision: hasLegend ? 0 : undefined },
          },
        },
        plugins: {
          legend: {
            display: hasLegend,
            position: "right",
            labels: { boxWidth: 8, boxHeight: 2, padding: 8, filter: (item) => isNamed(item.text) },
          },
          tooltip: {
            filter: (item) => Boolean(item.dataset.label),
            callbacks: { title: (items) => `${figure(items[0]?.parsed.x ?? 0)} ${unit}` },
          },
        },
      },
    });
  }

  show(edited: Curves, saved: Curves | undefined, summary: string): void {
    const ghosts = (saved ? this.linesOf(saved) : [])
      .filter((line) => line.label)
      .map(
        (line): Line => ({
          ...line,
          label: `saved ${line.label}`,
          borderWidth: 1,
          borderDash: [4, 4],
          borderColor: line.stepped ? `${line.borderColor}99` : palette.text,
        }),
      );
    this.chart.data.datasets = [...this.linesOf(edited), ...ghosts];
    Object.assign(this.chart.options.scales?.x ?? {}, {
      max: edited.distances[edited.distances.length - 1],
    });
    this.chart.update();
    this.summary.textContent = summary;
  }
}

function spanOf(readings: Reading[], unit: string): string {
  const known = readings.filter((reading): reading is number => reading !== null);
  if (known.length === 0) return "no kill";
  return `${[...new Set([figure(Math.min(...known)), figure(Math.max(...known))])].join(" to ")}${unit}`;
}

export class WeaponCharts {
  readonly element: HTMLElement;
  private readonly charts: DistanceChart[];

  constructor(unit: string) {
    const band = { borderWidth: 0, backgroundColor: `${palette.accent}30` };
    this.charts = [
      new DistanceChart("time-to-kill", "Time to kill", unit, (curves) => [
        lineOf(
          curves,
          curves.duels.map((duel) => duel.kill_seconds),
          { label: "seconds", borderColor: palette.accent },
        ),
        lineOf(
          curves,
          curves.duels.map((duel) => duel.low),
          band,
        ),
        lineOf(
          curves,
          curves.duels.map((duel) => duel.high),
          { ...band, fill: "-1" },
        ),
      ]),
      new DistanceChart(
        "shots-to-kill",
        "Shots to kill",
        unit,
        (curves) =>
          Object.entries(curves.shots_to_kill).map(([label, shots], n) =>
            lineOf(curves, shots, { label, borderColor: ZONE_COLOURS[n], stepped: "middle" }),
          ),
        true,
      ),
      new DistanceChart("damage-rate", "Damage a second", unit, (curves) => [
        lineOf(
          curves,
          curves.duels.map((duel) => duel.damage_per_second),
          { label: "damage a second", borderColor: palette.blue },
        ),
      ]),
    ];
    this.element = html("div", { id: "charts" }, ...this.charts.map((chart) => chart.element));
  }

  show(edited: Curves, saved: Curves | undefined): void {
    const summaries = [
      spanOf(
        edited.duels.map((duel) => duel.kill_seconds),
        " s",
      ),
      spanOf(edited.shots_to_kill.chest, " to the chest"),
      spanOf(
        edited.duels.map((duel) => duel.damage_per_second),
        "",
      ),
    ];
    this.charts.forEach((chart, n) => chart.show(edited, saved, summaries[n]));
  }
}
