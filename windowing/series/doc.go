// Package series splits rows into series, and sees to it that each is in time order.
//
// A batch takes these steps:
//
//  1. In a worker, a Grouper drops the unwanted rows and cuts the rest into runs of one series.
//     It hashes each run's key, and the hash chooses the run's lane.
//  2. In that lane, a Directory gives each key a number.
//  3. A Stamper sets the times that depend on earlier rows, if there are any.
//  4. A Gate settles duplicate times, and stops at a row that steps back.
//
// The last three keep their state by series number, and belong to one lane.
// The Gate follows each series' latest row with a Tracker, which a reducer may use as well.
package series
