// Pause, step and speed controls, and the header's status. The controls act on the world while the present is shown,
// and on playback otherwise.

/** @import { Session } from "../session.js" */
import { order } from "../api.js";
import { find, make, onClick, onKey, press, setText, syncList } from "../dom.js";
import { durationText } from "../units.js";
import { counted } from "../words.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8];

export class Transport {
  #speed = find("speed", HTMLSelectElement);
  #tick = find("tick", HTMLInputElement);

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    session.on(["frame", "change"], () => this.#update());
    onClick("pause", () => this.#togglePause());
    onClick("back", () => this.#step(-1));
    onClick("step", () => this.#step(1));
    onClick("live", () => session.goLive());
    this.#speed.addEventListener("change", () => {
      if (session.isFollowing) order({ speed: Number(this.#speed.value) });
      else session.playbackSpeed = Number(this.#speed.value);
      this.#speed.blur();
    });
    this.#tick.addEventListener("change", () => {
      if (this.#tick.value !== "") session.seek(Math.round(this.#tick.valueAsNumber));
    });
    this.#tick.addEventListener("keyup", (event) => event.key === "Enter" && this.#tick.blur());
    onKey(({ code, shiftKey }) => {
      const stride = shiftKey ? 10 : 1;
      const act = {
        Space: () => this.#togglePause(),
        ArrowLeft: () => this.#step(-stride),
        ArrowRight: () => this.#step(stride),
        End: () => (session.isLive ? session.goLive() : session.seek(session.lastTick)),
        Home: () => session.seek(session.firstTick),
      }[code];
      act?.();
      return act !== undefined;
    });
  }

  #togglePause() {
    const { session } = this;
    if (session.isFollowing) order({ pause: !session.isStill });
    else if (session.isPlayingBack) session.seek(Math.floor(session.cursor));
    else session.playBack();
  }

  /** @param {number} ticks */
  #step(ticks) {
    const { session } = this;
    const tick = (session.isFollowing ? session.lastTick : Math.floor(session.cursor)) + ticks;
    if (session.isFollowing && ticks > 0) order({ step: ticks });
    else if (session.isLive && tick >= session.lastTick) session.goLive();
    else session.seek(tick);
  }

  #update() {
    const { scene, frame, isLive, isFollowing, isStill, tickRate } = this.session;
    const [status, tone] = this.#status();
    setText(find("status"), status);
    find("status").dataset.tone = tone;
    if (!scene || !frame) return;
    document.title = `${scene.name} · Posse`;
    setText(find("scenario"), scene.name);
    const tally = `${counted(frame.captures, "capture")} · ${counted(frame.escapes, "escape")}`;
    setText(
      find("score"),
      frame.round === 0 ? "The first round has not begun" : `Round ${frame.round} · ${tally}`,
    );
    setText(find("pause"), isStill ? (isFollowing ? "Resume" : "Play") : "Pause");
    find("live").hidden = !isLive;
    press("live", isFollowing);
    if (document.activeElement !== this.#tick) this.#tick.value = String(frame.tick);
    setText(find("time"), scene.shows_units ? durationText(scene, frame.tick) : "");
    if (document.activeElement === this.#speed) return;
    const speed = Number((tickRate / scene.tick_rate).toPrecision(3));
    const speeds = [...new Set([...SPEEDS, speed])].sort((one, other) => one - other);
    syncList(this.#speed, speeds, String, (value) =>
      Object.assign(make("option", "", `${value}×`), { value }),
    );
    this.#speed.value = String(speed);
  }

  /** @returns {[string, string]} */
  #status() {
    const { scene, isConnected, isLive, isFollowing, isStill, isCutOff, newest } = this.session;
    if (!isConnected && this.session.needsLink) return ["Open the new link", "alarm"];
    if (!isConnected) return [scene ? "Reconnecting" : "Waiting for the world", "alarm"];
    if (!isLive) return isCutOff ? ["Recording, cut off", "wary"] : ["Recording", "good"];
    if (!isFollowing) return [`Rewound; the world is ${newest?.paused ? "paused" : "running"}`, "wary"];
    return isStill ? ["Paused", "wary"] : ["Live", "good"];
  }
}
