// The weapons of all files: as saved, as edited, and the way back.
import { call, Refusal } from "../api";
import { html } from "../dom";
import { isSame, listAt, merged, Path, Tree, Value, withValue } from "./tree";

const POLL_MS = 200;
/** Changes to one control that come closer together are undone as one. */
const GESTURE_MS = 700;

interface FileData {
  name: string;
  built_in: boolean;
  version?: string;
  error?: string;
  /** Left out if the version is the one that the page has. */
  weapons?: { name: string; weapon: Tree }[];
}

export class Draft {
  edited: Tree;
  /** Attachments that are taken off for now, which is not saved. */
  readonly unfitted = new Set<number>();
  readonly past: Tree[] = [];
  readonly future: Tree[] = [];

  constructor(
    readonly file: number,
    readonly name: string,
    public saved: Tree,
  ) {
    this.edited = saved;
  }

  get isChanged(): boolean {
    return !isSame(this.saved, this.edited);
  }

  /** What is fired. Unfitted attachments keep their places, so that errors name the right one. */
  get fitted(): Tree {
    const attachments = listAt(this.edited, ["attachments"]).map((each, n) =>
      this.unfitted.has(n) ? {} : each,
    );
    return attachments.length > 0 ? { ...this.edited, attachments } : this.edited;
  }
}

export class Armoury {
  files: FileData[] = [];
  drafts: Draft[] = [];
  current!: Draft;
  /** What the engine has against the current weapon. */
  problem = "";
  private readonly listeners: (() => void)[] = [];
  private gesture = { name: "", time: 0 };
  private reading = Promise.resolve();

  async open(): Promise<void> {
    await this.read();
    const poll = (): void => void this.read().then(() => setTimeout(poll, POLL_MS));
    poll();
    window.addEventListener("beforeunload", (event) => {
      if (this.drafts.some((draft) => draft.isChanged)) event.preventDefault();
    });
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Calls the engine with the current weapon. If that is refused, `problem` says why. */
  async ask<Answer>(name: string, body: object): Promise<Answer | undefined> {
    const { file, fitted } = this.current;
    let problem = "";
    const answer = await call<Answer>(name, { ...body, file, weapon: fitted }).catch(
      (error: unknown) => {
        if (!(error instanceof Refusal && error.message.startsWith("weapon."))) throw error;
        problem = error.message.slice("weapon.".length);
        return undefined;
      },
    );
    if (problem !== this.problem && isSame(fitted, this.current.fitted)) {
      this.problem = problem;
      this.announce();
    }
    return answer;
  }

  select(draft: Draft): void {
    this.current = draft;
    this.problem = "";
    this.announce();
  }

  /** Changes with the same `gesture` in quick succession are one step to undo. */
  set(changes: [Path, Value | undefined][], gesture = ""): void {
    const draft = this.current;
    const edited = changes.reduce(
      (tree, [path, value]) => withValue(tree, path, value) as Tree,
      draft.edited,
    );
    if (isSame(edited, draft.edited)) return;
    const time = performance.now();
    if (!gesture || gesture !== this.gesture.name || time - this.gesture.time > GESTURE_MS)
      draft.past.push(draft.edited);
    this.gesture = { name: gesture, time };
    draft.future.length = 0;
    if (listAt(edited, ["attachments"]).length < listAt(draft.edited, ["attachments"]).length)
      draft.unfitted.clear();
    draft.edited = edited;
    this.announce();
  }

  fit(attachment: number, isFitted: boolean): void {
    this.current.unfitted[isFitted ? "delete" : "add"](attachment);
    this.announce();
  }

  undo(): void {
    this.step(this.current.past, this.current.future);
  }

  redo(): void {
    this.step(this.current.future, this.current.past);
  }

  async save(): Promise<void> {
    const draft = this.current;
    await this.read();
    const { edited: weapon, file, name } = draft;
    const { download } = await call<{ download?: string }>("save", {
      file,
      name,
      weapon,
      version: this.files[file].version,
    });
    if (download !== undefined) {
      html("a", {
        href: URL.createObjectURL(new Blob([download])),
        download: this.files[file].name,
      }).click();
      return;
    }
    draft.saved = weapon;
    await this.read();
  }

  private step(from: Tree[], to: Tree[]): void {
    const tree = from.pop();
    if (!tree) return;
    to.push(this.current.edited);
    this.current.edited = tree;
    this.gesture.name = "";
    this.announce();
  }

  /** One at a time, so that an old answer never follows a new one. */
  private read(): Promise<void> {
    const next = async (): Promise<void> => {
      const files = await call<FileData[]>("files", {
        versions: this.files.map((file) => file.version),
      });
      const isNews = files.some((file, n) => file.weapons || file.error !== this.files[n].error);
      this.files = files.map((file, n) => ({
        ...file,
        version: file.version ?? this.files[n]?.version,
      }));
      if (isNews) this.takeIn(files);
    };
    this.reading = this.reading.then(next, next);
    return this.reading;
  }

  /** Unsaved edits stay, on top of what another program wrote. */
  private takeIn(files: FileData[]): void {
    const drafts = files.flatMap(({ weapons }, file) => {
      const known = this.drafts.filter((draft) => draft.file === file);
      if (!weapons) return known;
      const isGone = (draft: Draft): boolean => !weapons.some(({ name }) => name === draft.name);
      const listed = weapons.map(({ name, weapon }) => {
        const draft = known.find((each) => each.name === name) ?? new Draft(file, name, weapon);
        const rebase = (tree: Tree): Tree => merged(draft.saved, tree, weapon) as Tree;
        draft.edited = rebase(draft.edited);
        for (const trees of [draft.past, draft.future])
          trees.splice(0, trees.length, ...trees.map(rebase));
        draft.saved = weapon;
        return draft;
      });
      return [...listed, ...known.filter((draft) => isGone(draft) && draft.isChanged)];
    });
    if (drafts.length > 0) this.drafts = drafts;
    if (!this.drafts.includes(this.current)) this.current = this.drafts[0];
    this.announce();
  }

  private announce(): void {
    for (const listener of this.listeners) listener();
  }
}
