// Starts a lesson from the data that its file carries.

import { Lesson } from "schedscope/learn/lesson.js";
import { ReplayDesk } from "schedscope/learn/player.js";
import { listenForPresenting } from "schedscope/presenting/mode.js";
import { carriedData } from "schedscope/sources.js";

const desk = new ReplayDesk();
document.getElementById("learn")?.append(desk.root);
listenForPresenting();
await new Lesson(desk).open(await carriedData());
