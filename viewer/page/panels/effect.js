// What a message did to its receiver, in words.

/** @import { Delivery, Frame, Happening } from "../types.js" */
import { condition, counted, deed, occupation } from "../words.js";

/** @param {Delivery} delivery */
export function journey({ id, sent, tick, fate, problem }) {
  if (!id) return `No message was sent. The takeover was decided at tick ${tick}.`;
  const outcome = {
    arrived: tick > sent ? `arrived ${counted(tick - sent, "tick")} later` : "",
    undelivered: `was not delivered: ${problem}`,
    unknown: "had not arrived when the diagram was drawn",
  }[fate];
  return outcome
    ? `Message ${id} was sent at tick ${sent}, and ${outcome}.`
    : `Hand-over ${id}, at tick ${tick}.`;
}

/**
 * The receiver's events that name the message or its sender, and how the receiver changed in the same tick.
 * @param {Delivery} delivery
 * @param {(Frame | null)[]} frames the frames before and after, and any later ones
 * @param {boolean} hasSeveralTargets
 * @returns {string[]} phrases that follow the receiver's name
 */
export function effects({ id, from, to, tick, fate }, frames, hasSeveralTargets) {
  if (fate !== "arrived") return [];
  const distinct = new Map(frames.slice(1).map((frame) => [frame?.tick, frame?.events ?? []]));
  const own = [...distinct.values()].flat().filter((event) => event.guard === to && event.tick === tick);
  const isCaused = (/** @type {Happening} */ { note }) =>
    note.event?.startsWith("belief.")
      ? note.id === id
      : !note.event?.startsWith("message.") && note.peer === from;
  const phrases = own.filter(isCaused).map((event) => deed(event, hasSeveralTargets));
  const isBelief = own.some(({ note }) => note.id === id && note.message?.kind === "belief");
  if (isBelief && !own.some(({ note }) => note.id === id && note.event === "belief.received"))
    phrases.unshift("found no new evidence in it");

  const [before, after] = frames.map((frame) => frame?.guards.find(({ name }) => name === to));
  if (before && after) {
    const [[was], [is]] = [condition(before), condition(after)];
    if (was !== is) phrases.push(`went from ${was} to ${is}`);
    const [did, does] = [occupation(before), occupation(after)];
    if (did && does && did !== does) phrases.push(`left ${did} for ${does}`);
  }
  return phrases.length > 0 ? phrases : ["kept its alert level and its task"];
}
