// The client for the viewer's HTTP routes.

/** @import { Frame, News, Opening, Story, Verdict } from "./types.js" */
import { toast } from "./dom.js";

/** A request to an unresponsive server is abandoned after this long. */
const TIMEOUT_MS = 15000;

/** The viewer rejected the token, as it does after a restart. */
export class LoginError extends Error {}

/**
 * @param {string} route
 * @param {RequestInit} [options]
 */
async function call(route, options) {
  const response = await fetch(`api/${route}`, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.status === 401) throw new LoginError(await response.text());
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @returns {Promise<Opening>} */
export const fetchOpening = () => call("scene");

/**
 * Waits a short while for something newer than `serial`.
 * @param {number | undefined} serial
 * @param {number} tick
 * @returns {Promise<News>}
 */
export const fetchNews = (serial, tick) =>
  call(`news?tick=${tick}${serial === undefined ? "" : `&serial=${serial}`}`);

/**
 * @param {number} tick
 * @returns {Promise<Frame | null>}
 */
export const fetchFrame = (tick) => call(`frame?tick=${Math.max(0, tick)}`);

/**
 * @param {string} guard
 * @param {number} tick
 * @returns {Promise<Story>}
 */
export const fetchStory = (guard, tick) => call(`story?tick=${tick}&guard=${encodeURIComponent(guard)}`);

/**
 * The sequence diagram up to `tick`, as SVG.
 * @param {string} guard
 * @param {string[]} kinds
 * @param {number} tick
 * @returns {Promise<string>}
 */
export const fetchTraffic = (guard, kinds, tick) =>
  call(`traffic?tick=${tick}&kinds=${kinds.join(",")}&guard=${encodeURIComponent(guard)}`);

/** @param {unknown} error */
export function complain(error) {
  toast(
    error instanceof TypeError || !(error instanceof Error) ? "the viewer does not answer" : error.message,
  );
}

/** Orders are sent one at a time, or a key's release could overtake its press. */
let lastOrder = Promise.resolve();

/**
 * Sends an order, and shows the reason if the server refuses it.
 * @param {object} body
 * @param {"control" | "process"} [route]
 */
export function order(body, route = "control") {
  const options = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const send = async () => {
    /** @type {Verdict} */
    const verdict = await call(route, options);
    const remark = verdict.refused ?? verdict.done?.caveat;
    if (remark) toast(remark);
  };
  lastOrder = lastOrder.then(send).catch(complain);
}
