// The switches for what the map shows.

/** @import { Choices, Chosen } from "../choices.js" */
/** @import { Stage } from "../map/stage.js" */
/** @import { Session } from "../session.js" */
import { find, make, onClick, onKey, press, setText } from "../dom.js";

const VIEWS = /** @type {const} */ (["map", "beliefs", "traffic"]);
const STYLES = /** @type {const} */ (["heat", "particles", "none"]);
/** @type {[string, "showsTruth" | "showsRoutes" | "showsRadio" | "isMakingNoise"][]} */
const SWITCHES = [
  ["truth", "showsTruth"],
  ["routes", "showsRoutes"],
  ["radio", "showsRadio"],
  ["noise", "isMakingNoise"],
];

/**
 * @param {Session} session
 * @param {Choices} choices
 * @param {Stage} stage
 */
export function wireToolbar(session, choices, stage) {
  const targets = find("target", HTMLSelectElement);
  for (const style of STYLES) onClick(`style-${style}`, () => choices.set({ style }));
  for (const [id, key] of SWITCHES) onClick(id, () => choices.set({ [key]: !choices.now[key] }));
  for (const view of VIEWS) onClick(`show-${view}`, () => choices.set({ view }));
  onClick("fit", () => stage.fit());
  targets.addEventListener("change", () => {
    choices.set({ target: targets.selectedIndex === 0 ? null : targets.selectedIndex - 1 });
    targets.blur();
  });
  onKey(({ key }) => {
    const act = {
      t: () => find("truth").click(),
      n: () => find("noise").click(),
      c: () => choices.set({ view: choices.now.view === "beliefs" ? "map" : "beliefs" }),
      m: () => choices.set({ view: choices.now.view === "traffic" ? "map" : "traffic" }),
      0: () => stage.fit(),
      "+": () => stage.zoom(1.4),
      "=": () => stage.zoom(1.4),
      "-": () => stage.zoom(1 / 1.4),
    }[key.toLowerCase()];
    act?.();
    return act !== undefined;
  });

  session.on(["scene"], () => {
    const names = session.scene?.targets.map((target) => target.name) ?? [];
    targets.replaceChildren(...["all targets", ...names].map((name) => make("option", "", name)));
    targets.hidden = names.length < 2;
    choices.set({ target: null, guard: null });
  });
  session.on(["frame", "change"], () => {
    Object.assign(find("noise"), { hidden: !session.isLive, disabled: !session.isPresent });
    if (!session.isPresent && choices.now.isMakingNoise) choices.set({ isMakingNoise: false });
  });
  choices.on(() => show(choices.now));
  show(choices.now);
}

/** @param {Chosen} chosen */
function show(chosen) {
  for (const style of STYLES) press(`style-${style}`, chosen.style === style);
  for (const [id, key] of SWITCHES) press(id, chosen[key]);
  for (const view of VIEWS) press(`show-${view}`, chosen.view === view);
  document.body.classList.toggle("traffic", chosen.view === "traffic");
  document.body.classList.toggle("comparing", chosen.view === "beliefs");
  const whose = {
    map: chosen.guard === null ? "The squad's beliefs" : `${chosen.guard}'s belief`,
    beliefs: "Each guard's own belief",
    traffic: chosen.guard === null ? "The squad's messages" : `Messages from and to ${chosen.guard}`,
  };
  setText(find("whose"), whose[chosen.view]);
}
