// The top of the side panel: the squad or the chosen guard, the guard's controls, and its behaviour stack.

/** @import { Guard, Layer, Scene } from "../types.js" */
/** @import { Choices } from "../choices.js" */
/** @import { Session } from "../session.js" */
import { order } from "../api.js";
import { find, make, onClick, setText, syncList } from "../dom.js";
import { css } from "../map/colour.js";
import { placeText } from "../units.js";
import { condition, counted, provenance } from "../words.js";

/** Long enough for a frame that has the new value to arrive. */
const SETTLE_MS = 400;
const SETTINGS = /** @type {const} */ (["tau", "trust"]);

export class Inspector {
  /** The sliders that are being dragged, or were a moment ago. @type {Set<string>} */
  #changed = new Set();

  /**
   * @param {Session} session
   * @param {Choices} choices
   */
  constructor(session, choices) {
    this.session = session;
    this.choices = choices;
    session.on(["frame", "change"], () => this.#update());
    choices.on(() => this.#update());
    onClick("deselect", () => choices.set({ guard: null }));
    onClick("knock-out", () => order({ knock_out: { guard: choices.now.guard } }));
    onClick("kill", () => order({ kill: choices.now.guard }, "process"));
    onClick("revive", () => order({ revive: choices.now.guard }, "process"));
    for (const setting of SETTINGS) this.#wireSlider(setting);
  }

  /** @param {"tau" | "trust"} setting */
  #wireSlider(setting) {
    const slider = find(setting, HTMLInputElement);
    slider.addEventListener("input", () => {
      this.#changed.add(setting);
      setText(find(`${setting}-value`), slider.value);
    });
    slider.addEventListener("pointerup", () => slider.blur());
    slider.addEventListener("change", () => {
      setTimeout(() => this.#changed.delete(setting) && this.#update(), SETTLE_MS);
      order({ tune: { guard: this.choices.now.guard ?? "", tuning: { [setting]: slider.valueAsNumber } } });
    });
  }

  #update() {
    const { scene, frame, level, isLive, isPresent, canKill } = this.session;
    if (!scene || !frame || !level) return;
    const index = frame.guards.findIndex((guard) => guard.name === this.choices.now.guard);
    const guard = frame.guards[index];
    for (const id of ["alert", "deselect", "surprise-section", "stack-section"]) find(id).hidden = !guard;
    find("orders").hidden = !guard || !isLive;
    setText(find("subject"), guard?.name ?? "The squad");
    find("subject").style.color = guard ? css(level.guardColour(index)) : "";
    setText(find("about"), guard ? describe(scene, guard) : describeSquad(frame.guards));
    this.#showSettings(guard ? [guard] : frame.guards);
    if (!guard) return;
    const [state, tone] = condition(guard);
    const cause = guard.up && guard.report?.stimulus;
    setText(find("alert"), cause ? `${state}: ${cause}` : state);
    find("alert").dataset.tone = tone;
    find("knock-out", HTMLButtonElement).disabled = !isPresent || !guard.up || guard.knocked_out;
    const title = canKill ? "" : "Only under posse up. Under Compose, use docker compose kill and start.";
    Object.assign(find("kill"), { hidden: !guard.up, disabled: !isPresent || !canKill, title });
    Object.assign(find("revive"), { hidden: guard.up, disabled: !isPresent || !canKill, title });
    showStack(guard);
  }

  /** @param {Guard[]} guards */
  #showSettings(guards) {
    const { isPresent } = this.session;
    for (const setting of SETTINGS) {
      const slider = find(setting, HTMLInputElement);
      slider.disabled = !isPresent;
      if (this.#changed.has(setting)) continue;
      const values = [
        ...new Set(
          guards.flatMap(({ up, report }) =>
            report && (up || guards.length === 1) ? [report[setting]] : [],
          ),
        ),
      ];
      slider.value = String(values[0] ?? 0);
      setText(find(`${setting}-value`), values.length > 1 ? "mixed" : String(values[0] ?? ""));
    }
  }
}

/** @param {Guard[]} guards */
function describeSquad(guards) {
  const devices = guards.filter((guard) => guard.device).length;
  const out = guards.filter((guard) => !guard.up || guard.knocked_out).length;
  const kinds = [
    guards.length > devices && counted(guards.length - devices, "guard"),
    devices > 0 && counted(devices, "device"),
  ];
  return `${kinds.filter(Boolean).join(" and ") || "Nobody"}${out ? `, ${out} out of action` : ""}. Click one to see what he believes and why he acts.`;
}

/**
 * @param {Scene} scene
 * @param {Guard} guard
 */
function describe(scene, { up, position, inventory }) {
  if (!up) return "His process is gone. Below is his last report.";
  const items = inventory.map(({ kind, count }) => (count > 1 ? `${count} ${kind}` : kind));
  return `At ${placeText(scene, position)}${items.length ? `, carrying ${items.join(", ")}` : ""}.`;
}

/** @param {Guard} guard */
function showStack({ report }) {
  const rows = (report?.layers ?? [])
    .toReversed()
    .flatMap((layer) => [layer, ...(layer.parts ?? []).toReversed()].map((row) => ({ row, owner: layer })));
  const list = find("stack");
  list.dataset.empty = report
    ? "He has no layers: he only senses and radios."
    : "His report comes with the next tick.";
  const key = (/** @type {typeof rows[number]} */ { row, owner }) =>
    JSON.stringify([owner.name, row.name, row.won, row.reason, row.origin]);
  syncList(list, rows, key, ({ row, owner }) => layerRow(row, row !== owner));
}

/**
 * @param {Layer} layer
 * @param {boolean} isPart
 */
function layerRow(layer, isPart) {
  return make(
    "li",
    `layer${layer.won ? " winning" : ""}${isPart ? " part" : ""}`,
    make("b", "", layer.name ?? ""),
    make("span", "won", layer.won ? `wins ${layer.won.join(", ")}` : ""),
    make("small", "origin", isPart ? "" : provenance(layer)),
    make("span", "reason", layer.reason ?? ""),
  );
}
