// The JSON of the viewer's routes. Most of it mirrors observer.proto, which has the meaning of each field.

export type Rgb = [number, number, number];

export interface Point {
  x: number;
  y: number;
}

export interface Palette {
  background: Rgb;
  floor: Rgb;
  wall: Rgb;
  door: Rgb;
  lock: Rgb;
  locker: Rgb;
  vent: Rgb;
  lamplight: Rgb;
  unseen: Rgb;
  foliage: Rgb;
  water: Rgb;
  light: Rgb;
  sight: Rgb;
  intruder: Rgb;
  guards: Rgb[];
  heat: Rgb[];
}

export interface Scale {
  cell_metres: number;
  tick_seconds: number;
}

export interface Scene {
  name: string;
  run: string;
  grid: {
    width: number;
    height: number;
    cells: string;
    play_area: Point[];
    scale: Scale | null;
    fixtures: Fixture[];
    lighting: Lighting | null;
  };
  map_unknown: boolean;
  shows_units: boolean;
  survey: { resolution: number; x: number; y: number; yaw: number } | null;
  tick_rate: number;
  round_ticks: number;
  targets: { name: string; objective: Point | null }[];
}

export interface Frame {
  tick: number;
  round: number;
  round_start: number;
  guards: Guard[];
  targets: Target[];
  objects: { kind: string; position: Point }[];
  doors: Door[];
  unusual: string[];
  events: Happening[];
  outcome: string;
  captures: number;
  escapes: number;
  paused: boolean;
  tick_rate: number;
}

export interface Fixture {
  name: string;
  kind: string;
  x: number;
  y: number;
  width: number;
  height: number;
  usually_on: boolean;
  key: string;
  radius: number;
  brightness: number;
}

export interface Lighting {
  ambient: number;
  regions: { x: number; y: number; width: number; height: number; level: number }[];
}

export interface Door {
  name: string;
  x: number;
  y: number;
  width: number;
  height: number;
  open: boolean;
}

export interface Guard {
  name: string;
  position: Point;
  heading: number;
  up: boolean;
  knocked_out: boolean;
  device: boolean;
  sensors: Outline[];
  inventory: { kind: string; count: number }[];
  report: Report | null;
}

export interface Outline {
  shape: string;
  size: number;
  angle: number;
  fade: number;
}

export interface Report {
  layers: Layer[];
  goal: Point | null;
  claim: { intent: number; goal: Point } | null;
  alert: string;
  awareness: number;
  stimulus: string;
  responding: boolean;
  call: number | null;
  beliefs: Belief[];
  tau: number;
  trust: number;
  unusual?: string[];
  /** Blocks of seen cells, in base64. */
  seen?: string;
}

export interface Layer {
  name?: string;
  won?: string[];
  reason?: string;
  parts?: Layer[];
  places?: Point[];
  origin?: { event: string; peer: string; tick: number };
}

export interface Belief {
  target: number;
  surprise: number;
  per_cell: number;
  columns: number;
  /** Protobuf varints, in base64. */
  gaps: string;
}

export interface Target {
  position: Point | null;
  at_large: boolean;
  captor: string;
  loot: number;
  exits: Point[];
  player: {
    throws: number;
    knock_outs: number;
    running: boolean;
    victim: string;
    operable: string;
    items: string[];
    light: number;
  } | null;
}

/** The schema's `Event`, a name that the browser has taken. */
export interface Happening {
  tick: number;
  guard: string;
  note: {
    event?: string;
    peer?: string;
    id?: string;
    subject?: string;
    detail?: string;
    message?: { kind?: string } | null;
  };
  position: Point | null;
}

/** One arrow of the sequence diagram, as far as one of its receivers. */
export interface Delivery {
  /** A takeover has none. */
  id: string;
  label: string;
  from: string;
  to: string;
  sent: number;
  /** When it arrived or was given up. */
  tick: number;
  fate: "arrived" | "undelivered" | "unknown";
  /** Why it was not delivered. */
  problem: string;
}

export interface Mark {
  tick: number;
  event: string;
  guard: string;
}

export interface Opening {
  scene: Scene | null;
  palette: Palette;
  live: boolean;
  can_kill: boolean;
  first_tick: number;
  last_tick: number;
  marks: Mark[];
  warning: string | null;
}

export interface News {
  serial: number;
  connected: boolean;
  run: string | null;
  first_tick: number;
  frame: Frame | null;
  marks: Mark[];
}

export interface Story {
  /** The tick, the guard's tau, and pairs of target and surprise. */
  surprise: [number, number, [number, number][]][];
  events: Happening[];
}

export interface Verdict {
  done?: { tick: number; caveat: string };
  refused?: string;
}
