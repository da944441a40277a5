// Plain-language descriptions of the squad's events and states.

/** @import { Guard, Happening, Layer } from "./types.js" */

/** @type {Record<string, string>} */
const BARKS = {
  spotted: "There he is!",
  "what-was-that": "What was that?",
  "who-is-there": "Who's there?",
  "caught-a-scent": "Sniff, sniff…",
  "picked-something-up": "I'm picking something up.",
  "got-a-tip": "I've had a tip.",
  "who-moved-this-door": "Who moved this door?",
  "who-touched-the-light": "Who touched the light?",
  "it-is-gone": "It's gone!",
  "report-in": "Report in. Hello?",
  "i-was-hit": "Someone hit me!",
  "on-my-way": "On my way.",
  "back-to-work": "Back to work.",
  "lost-him": "I've lost him.",
  "never-mind": "Must be nothing.",
  "giving-up": "He's gone.",
};

/** @type {Record<string, string>} */
const OUTCOMES = { capture: "a capture", escape: "an escape", timeout: "a time-out", restart: "a restart" };

/** @param {string} cue */
export function bark(cue) {
  const words = Object.hasOwn(BARKS, cue) ? BARKS[cue] : `${cue.replaceAll("-", " ")}!`;
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Describes an event, as a phrase that follows the guard's name.
 * @param {Happening} happening
 * @param {boolean} hasSeveralTargets
 */
export function deed({ guard, note }, hasSeveralTargets) {
  const about = hasSeveralTargets ? ` about ${note.subject}` : "";
  const { peer = "", subject = "", detail = "" } = note;
  const because = detail ? ` (${detail})` : "";
  const worked = (/** @type {string} */ verb, /** @type {string} */ unaided) =>
    guard || detail ? `${detail} ${verb} ${subject}`.trim() : unaided;
  /** @type {Record<string, string>} */
  const phrases = {
    "belief.sent": `sent a belief${about}${because}`,
    "belief.received": `heard from ${peer}${about}${because}`,
    "layer.requested": `asked ${peer} for work${because}`,
    "layer.offered": `offered ${subject} to ${peer}`,
    "layer.refused": `had no work for ${peer}${because}`,
    "layer.accepted": `took ${subject} from ${peer}`,
    "layer.declined": `declined ${subject} from ${peer}${because}`,
    "layer.released": `gave up ${subject} to ${peer}`,
    "layer.reclaimed": `took over ${subject}, left by ${peer}`,
    "layer.resumed": `resumed ${subject}`,
    "peer.silent": `noticed that ${peer} is silent`,
    "peer.back": `noticed that ${peer} is back`,
    "trust.fell": `began to doubt ${peer || `the ${subject} sensor`}${because}`,
    "trust.recovered": `came to trust ${peer || `the ${subject} sensor`} again${because}`,
    "peer.quarantined": `stopped listening to ${peer}, whose sightings keep proving false`,
    "alarm.raised": `radioed a ${detail}`,
    "alarm.answered": `set off for the ${detail} that ${peer} reported`,
    "guard.tipped_off": `was tipped off about ${subject}`,
    "guard.barked": `said “${bark(detail)}”`,
    "guard.joined": "joined",
    "guard.left": "left the game",
    "guard.down": "went down",
    "guard.knocked_out": subject ? `was knocked out by ${subject}` : "was knocked out",
    "guard.woke": peer ? `was woken by ${peer}` : "woke up",
    "guard.tuned": "had tau or trust changed",
    "target.detected": `detected ${subject}${because}`,
    "target.captured": `caught ${subject}`,
    "object.collected": `picked up ${subject}`,
    "door.opened": worked("opened", `The door ${subject} opened`),
    "door.closed": worked("closed", `The door ${subject} closed`),
    "lamp.on": worked("switched on", `The lamp ${subject} came on`),
    "lamp.off": worked("switched off", `The lamp ${subject} went out`),
    "locker.opened": `looked in ${subject}`,
    "loot.taken": `${detail || "Somebody"} took ${subject}`,
    "noise.made": "A noise was made",
    "round.started": "A round began",
    "round.ended": `The round ended in ${OUTCOMES[detail] ?? detail}`,
  };
  return String(phrases[note.event ?? ""] ?? note.event);
}

/**
 * A guard's condition or alert level, and the tone in which to show it.
 * @param {Guard} guard
 * @returns {[string, string]}
 */
export function condition(guard) {
  if (!guard.up) return ["down", "alarm"];
  if (guard.knocked_out) return ["knocked out", "alarm"];
  const alert = guard.report?.alert ?? "up";
  const word = guard.device && /^(chasing|searching)$/.test(alert) ? "alerted" : alert;
  return [word, { chasing: "alarm", suspicious: "wary", searching: "wary" }[alert] ?? "calm"];
}

/**
 * The name of the highest layer that controls the guard's legs, or else any other effector.
 * @param {Guard} guard
 */
export function occupation(guard) {
  const layers = guard.up ? (guard.report?.layers ?? []) : [];
  const leader =
    layers.findLast((layer) => layer.won?.includes("legs")) ?? layers.findLast((layer) => layer.won);
  return leader?.name ?? "";
}

/** @param {Layer} layer */
export function provenance({ origin }) {
  if (!origin) return "from his briefing";
  const verb = { "layer.accepted": "from", "layer.reclaimed": "left by" }[origin.event];
  return `${verb ? `${verb} ${origin.peer}` : "resumed"} at tick ${origin.tick}`;
}
