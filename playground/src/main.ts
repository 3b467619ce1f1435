// The page is imported late, so that a failure to load the engine can be told.

import { notify } from "./dom.js";

import("./page.js").catch((error) => notify(`The playground could not start. ${error}`));
