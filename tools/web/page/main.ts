import { call, Opening } from "./api";
import { showFailure } from "./dom";
import { openRange } from "./range/range";
import { openWatch } from "./watch/watch";

window.addEventListener("unhandledrejection", (event) => showFailure(event.reason));
window.addEventListener("error", (event) => showFailure(event.error ?? event.message));

void call<Opening>("open").then((opening) =>
  opening.mode === "range" ? openRange(opening) : openWatch(opening),
);
