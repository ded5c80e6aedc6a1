// For a form whose questions never change.

import { start } from "./task.js";

start();
