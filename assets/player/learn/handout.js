// Starts a lesson from the data that its file carries.

import { Desk } from "schedscope/learn/desk.js";
import { Lesson } from "schedscope/learn/lesson.js";
import { listenForPresenting } from "schedscope/presenting/mode.js";
import { carriedData } from "schedscope/sources.js";

const desk = new Desk();
document.getElementById("learn")?.append(desk.root);
listenForPresenting();
await new Lesson(desk).open(await carriedData());
