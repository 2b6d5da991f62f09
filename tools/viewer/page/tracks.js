// Lays the network out like a railway. Each step has a row, in the order that they run, and each
// tensor keeps to a track from the row that writes it to the last that reads it. That takes one
// pass, however large the graph, and a sweep's steps stay together.

import { Step } from "./plan.js";

/** @import { Plan, Tensor } from "./plan.js" */

/**
 * @typedef {object} Station
 * @property {Step | Tensor} item A step, or one of the model's inputs.
 * @property {Tensor} tensor What leaves it.
 * @property {number} row
 * @property {number} track
 * @property {Station[]} stops Those that read its tensor, in order.
 */

/** An input's row comes just before the first that reads it. @param {Plan} plan */
function listStations(plan) {
  /** @type {Station[]} */
  const stations = [];
  /** @type {Map<Tensor, Station>} */
  const sources = new Map();

  /** @param {Step | Tensor} item @param {Tensor} tensor */
  const add = (item, tensor) => {
    const station = { item, tensor, row: stations.length, track: 0, stops: [] };
    stations.push(station);
    return station;
  };

  for (const step of plan.steps) {
    for (const tensor of step.reads)
      if (!sources.has(tensor)) sources.set(tensor, add(tensor, tensor));
    const station = add(step, step.writes);
    // Several steps may each write a part of a concatenation. Its track runs through them all.
    for (const tensor of [...step.reads, step.writes]) sources.get(tensor)?.stops.push(station);
    sources.set(step.writes, station);
  }
  return stations;
}

/** @param {Station} station */
export function lastRow(station) {
  return (station.stops.at(-1) ?? station).row;
}

/** @param {Plan} plan */
export function layTracks(plan) {
  const stations = listStations(plan);
  /** For each track, the row where its tensor is last read. @type {number[]} */
  const busyUntil = [];
  for (const station of stations) {
    // A chain stays straight: a step continues the track of a tensor that ends at it.
    const continued = station.item instanceof Step ? busyUntil.indexOf(station.row) : -1;
    const free = busyUntil.findIndex((row) => row < station.row);
    station.track = [continued, free].find((track) => track >= 0) ?? busyUntil.length;
    busyUntil[station.track] = lastRow(station);
  }
  return { stations, trackCount: busyUntil.length };
}
