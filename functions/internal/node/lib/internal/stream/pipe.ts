import type { Listener } from "../emitter";
import type { Readable } from "./readable";

const links = Symbol("links");

interface Link {
  full: boolean; // its destination has asked for a pause
  undo(): void;
}

const linksOf = (source: any): Map<object, Link> => (source[links] ??= new Map());

export function pipe(source: Readable, destination: any, end: boolean): void {
  const all = linksOf(source), listeners: [any, string, Listener][] = [];
  if (all.has(destination)) return;
  const link: Link = { full: false, undo: () => listeners.forEach(([on, name, listener]) => on.removeListener(name, listener)) };
  const listen = (on: any, name: string, listener: Listener, how = "on") => {
    listeners.push([on, name, listener]);
    on[how]?.(name, listener);
  };
  const block = () => ((link.full = true), source.pause());
  const leave = () => void source.unpipe(destination);
  const finish = () => (end ? destination.end?.() : leave());

  all.set(destination, link);
  source._readableState.pipes = [...all.keys()];
  listen(source, "data", (chunk) => destination.write(chunk) === false && all.has(destination) && block());
  listen(destination, "drain", () => ((link.full = false), resumeIfRoom(source)));
  listen(destination, "close", leave);
  listen(destination, "finish", leave);
  const failed = (error: Error) => {
    leave();
    if (destination.listenerCount("error") === 0) destination.emit("error", error); // this listener must not count as handling it
  };
  listen(destination, "error", failed, "prependListener");
  if (source._readableState.endEmitted) queueMicrotask(finish);
  else listen(source, "end", finish);

  destination.emit?.("pipe", source);
  if (destination.writableNeedDrain) block();
  else resumeIfRoom(source);
}

function resumeIfRoom(source: Readable): void {
  const all = [...linksOf(source).values()];
  if (all.length > 0 && !all.some((link) => link.full)) source.resume();
}

export function unpipe(source: Readable, only?: object): void {
  const all = linksOf(source);
  for (const [destination, link] of [...all]) {
    if (only && destination !== only) continue;
    link.undo();
    all.delete(destination);
    source._readableState.pipes = [...all.keys()];
    if (all.size === 0) source.pause();
    else if (link.full) resumeIfRoom(source);
    (destination as any).emit?.("unpipe", source);
  }
}
