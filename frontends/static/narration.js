import { start } from "./task.js";

start();
