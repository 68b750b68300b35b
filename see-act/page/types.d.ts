// The shapes that the page scripts share.

type Point = { x: number; y: number };
type Box = { left: number; top: number; right: number; bottom: number };
type Axis = "x" | "y";

/** How something is seen, given all that lies around it. */
type Sight = {
  opacity: number;
  /** Where it would be seen, after any scrolling that a person can do. */
  reach: Box;
  /** The same for an absolutely positioned descendant, which escapes some clips. */
  positionedReach: Box;
  /** The colour behind it, where that is certain. */
  ground: string | null;
  /** Why it cannot be seen at all, or empty. */
  hiddenBy: string;
  /** The nearest ancestor that clips it. */
  cutBy?: Element;
};

type NameWalk = { subject: Element; readsHidden: boolean; followsLabels: boolean };

/** One element, or one text if `number` is 0. The same as `Row` in tree.rs. */
type Row = [
  depth: number,
  number: number,
  flags: number,
  nameOrText?: string,
  role?: string,
  states?: string[],
  value?: string | null,
  aliases?: string[],
  labelled?: number,
];

type Purpose = "click" | "type" | "choose" | "hover" | "drop" | "see";
type Refusal = {
  code: "covered" | "invisible" | "cut_off" | "disabled" | "read_only";
  why: string;
};
type Aim = { point: Point; scrolled: boolean } | Refusal;

type Colour = [red: number, green: number, blue: number, alpha: number];
type Edges = [left: number, top: number, right: number, bottom: number];

/** 0 for the left or the top of a pane, and 1 for its right or its bottom. */
type Alignment = { x?: number; y: number };
