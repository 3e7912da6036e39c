// Each shooter's figures, and the evidence against those whom the backend should have stopped.
import { PlayerRow, WatchOpening } from "../api";
import { button, figure, html } from "../dom";
import { teamColour } from "../palette";

type Figure = Exclude<keyof PlayerRow, "flags">;

interface Column {
  key: Figure;
  title: string;
  meaning: string;
  /** The flags that this figure bears on. */
  flags?: string[];
  scale?: number;
  unit?: string;
}

const COLUMNS: Column[] = [
  { key: "player", title: "Player", meaning: "The entity's id" },
  { key: "shots", title: "Shots", meaning: "Dry and invalid shots are left out" },
  {
    key: "accuracy",
    title: "Hit",
    meaning: "The share of shots that damaged another player",
    scale: 100,
    unit: "%",
  },
  { key: "criticals", title: "Crits", meaning: "Shots that hit a critical part" },
  { key: "damage", title: "Damage", meaning: "To other players, without stale damage" },
  {
    key: "least_interval_ms",
    title: "Gap",
    meaning: "The least time between two rounds of one weapon",
    flags: ["fire_rate"],
    unit: " ms",
  },
  {
    key: "rewind_ms",
    title: "Rewind",
    meaning: "The median of how far back the shots looked",
    flags: ["view_time"],
    unit: " ms",
  },
  {
    key: "muzzle_distance",
    title: "Muzzle",
    meaning: "The farthest that a muzzle was from the body, in the game's unit",
    flags: ["muzzle"],
  },
  {
    key: "aim_snaps",
    title: "Snaps",
    meaning: "Hits right after a very fast turn",
    flags: ["aim_snap"],
  },
];

export interface ScoreboardEvents {
  sorted(players: PlayerRow[]): void;
  follow(player: number): void;
  showEvidence(player: number, flag: string): void;
}

export class Scoreboard {
  readonly element: HTMLElement;
  private readonly headings = COLUMNS.map((column) =>
    html(
      "th",
      { scope: "col" },
      button(column.title, column.meaning, () => this.sortBy(column.key)),
    ),
  );
  private readonly rows = html("tbody");
  private order: { key: Figure; sign: number } | undefined;

  constructor(
    private readonly opening: WatchOpening,
    private readonly events: ScoreboardEvents,
  ) {
    this.element = html(
      "div",
      { id: "scoreboard" },
      html("table", {}, html("thead", {}, html("tr", {}, ...this.headings)), this.rows),
      ...this.evidence(),
      ...opening.notes.map((note) => html("p", { class: "hint" }, note)),
    );
    this.sortBy("damage");
  }

  private sortBy(key: Figure): void {
    const firstSign = key === "player" || key === "least_interval_ms" ? 1 : -1;
    const sign = this.order?.key === key ? -this.order.sign : firstSign;
    this.order = { key, sign };
    const rank = (row: PlayerRow): number =>
      row[key] === null ? Number.MAX_VALUE : sign * (row[key] as number);
    const players = [...this.opening.players].sort((a, b) => rank(a) - rank(b));
    this.headings.forEach((heading, n) =>
      heading.setAttribute(
        "aria-sort",
        COLUMNS[n].key !== key ? "none" : sign > 0 ? "ascending" : "descending",
      ),
    );
    this.rows.replaceChildren(...players.map((row) => this.row(row)));
    this.events.sorted(players);
  }

  private row(row: PlayerRow): HTMLElement {
    const isFlagged = Object.keys(row.flags).length > 0;
    const name = button(`${row.player}${isFlagged ? " ⚑" : ""}`, "Follow this player", () =>
      this.events.follow(row.player),
    );
    name.style.borderLeftColor = teamColour(row.team);
    const cells = COLUMNS.slice(1).map(({ key, flags = [], scale = 1, unit = "" }) => {
      const value = row[key];
      return html(
        "td",
        { class: flags.some((flag) => flag in row.flags) ? "flag" : "" },
        value === null ? "–" : figure(value * scale, key === "accuracy" ? 2 : 3) + unit,
      );
    });
    return html(
      "tr",
      { class: isFlagged ? "flagged" : "", "data-player": row.player },
      html("th", { scope: "row" }, name),
      ...cells,
    );
  }

  private evidence(): HTMLElement[] {
    const cards = this.opening.players
      .filter((row) => Object.keys(row.flags).length > 0)
      .map(({ player, shots, flags }) =>
        html(
          "section",
          { class: "evidence" },
          html("h3", {}, `Player ${player}`),
          ...this.opening.flags
            .filter(({ key }) => key in flags)
            .map(({ key, evidence }) =>
              html(
                "p",
                {},
                html("span", {}, html("b", {}, `${flags[key]} of ${shots}`), ` shots ${evidence}.`),
                button("Show", "The first such shot", () => this.events.showEvidence(player, key)),
              ),
            ),
        ),
      );
    const caution =
      cards.length > 0
        ? "This is evidence, not a verdict: the game's own rules or a fault in its backend can look the same."
        : "Nothing is flagged.";
    return [html("h2", {}, "Evidence"), html("p", { class: "hint" }, caution), ...cards];
  }
}
