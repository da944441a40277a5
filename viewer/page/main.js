// The page's entry point, which creates and connects its parts.

import { order } from "./api.js";
import { Choices } from "./choices.js";
import { onKey } from "./dom.js";
import { Pointer } from "./map/pointer.js";
import { Stage } from "./map/stage.js";
import { Inspector } from "./panels/inspector.js";
import { showLegend } from "./panels/legend.js";
import { MessageCard } from "./panels/message.js";
import { Roster } from "./panels/roster.js";
import { StoryPanel } from "./panels/story.js";
import { Timeline } from "./panels/timeline.js";
import { wireToolbar } from "./panels/toolbar.js";
import { TrafficPanel } from "./panels/traffic.js";
import { Transport } from "./panels/transport.js";
import { Play } from "./play.js";
import { Session } from "./session.js";

// The cookie now authenticates the page. Remove the token from the URL, so that no screenshot or bookmark has it.
history.replaceState(null, "", location.pathname + location.hash);

const session = new Session();
const choices = new Choices();
const stage = new Stage(session, choices);
const message = new MessageCard(session, choices);

const pointer = new Pointer(stage, (position, guard) => {
  const target = session.scene?.targets[choices.now.target ?? -1]?.name;
  if (choices.now.isMakingNoise) order({ noise: { position, target } });
  else if (play.intruder && guard === null) order({ throw: position });
  else choices.set({ guard });
  if (choices.now.isMakingNoise) choices.set({ isMakingNoise: false });
});

// A key goes to the first of these that handles it.
onKey(({ code }) => code === "Escape" && message.close());
const play = new Play(session, choices, stage, pointer);
onKey(({ code }) => {
  if (code === "Escape") choices.set(choices.now.isMakingNoise ? { isMakingNoise: false } : { guard: null });
  return code === "Escape";
});
new Transport(session);
wireToolbar(session, choices, stage);

new Roster(session, choices);
new Inspector(session, choices);
new Timeline(session);
new StoryPanel(session, choices, (happening) => {
  if (happening.note.event?.startsWith("belief.")) message.openEvent(happening);
  else session.seek(happening.tick);
});
new TrafficPanel(session, choices, (delivery) => message.openDelivery(delivery));
session.on(["scene"], () => session.level && showLegend(session.level));
session.run();
