// A weapon is plain JSON, which is never changed in place, so that undo can keep the old one.

export type Value = number | string | boolean | Value[] | Tree;
export interface Tree {
  [key: string]: Value | undefined;
}
export type Path = (string | number)[];

function isBranch(value: Value | undefined): value is Tree {
  return typeof value === "object";
}

export function valueAt(root: Value | undefined, path: Path): Value | undefined {
  return path.reduce((value, step) => (isBranch(value) ? value[step] : undefined), root);
}

export function numberAt(root: Value, path: Path): number {
  return Number(valueAt(root, path) ?? 0);
}

export function listAt(root: Value, path: Path): Value[] {
  return (valueAt(root, path) ?? []) as Value[];
}

/** `undefined` removes it. A list that becomes empty goes too, as it does in protobuf. */
export function withValue(
  root: Value | undefined,
  [step, ...rest]: Path,
  value: Value | undefined,
): Value | undefined {
  if (step === undefined) return value;
  const inner = withValue(valueAt(root, [step]), rest, value);
  if (typeof step === "number") {
    const list = [...((root ?? []) as Value[])];
    list.splice(step, 1, ...(inner === undefined ? [] : [inner]));
    return list.length > 0 ? list : undefined;
  }
  const entries = Object.entries({ ...(root as Tree), [step]: inner });
  return Object.fromEntries(entries.filter(([, member]) => member !== undefined));
}

export function isSame(a: Value | undefined, b: Value | undefined): boolean {
  if (!isBranch(a) || !isBranch(b)) return a === b;
  return Object.keys({ ...a, ...b }).every((key) => isSame(a[key], b[key]));
}

/** Both sides' changes to `base`. Where both changed one number, ours stays. */
export function merged(
  base: Value | undefined,
  ours: Value | undefined,
  theirs: Value | undefined,
): Value | undefined {
  if (isSame(ours, base)) return theirs;
  if (!isBranch(base) || !isBranch(ours) || !isBranch(theirs)) return ours;
  const merge = (key: string | number): Value | undefined =>
    merged(base[key], ours[key], theirs[key]);
  if (Array.isArray(ours)) {
    return ours.length === base.length && ours.length === theirs.length
      ? ours.map((_, n) => merge(n) as Value)
      : ours;
  }
  return Object.keys({ ...ours, ...theirs }).reduce(
    (tree, key) => withValue(tree, [key], merge(key)) as Tree,
    {},
  );
}
