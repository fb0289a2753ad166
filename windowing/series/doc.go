// Package series splits rows into series, and sees to it that each is in time order.
//
// A batch takes these steps:
//
//  1. In a worker, a Grouper drops the unwanted rows and cuts the rest into runs of one series.
//     The hash of a series' key chooses its lane. The grouper remembers keys, and labels each run with a short alias.
//  2. In that lane, a Directory gives each key a number, and Aliases puts that number in place of the alias.
//  3. A Stamper sets the times that depend on earlier rows, if there are any.
//  4. A Gate settles duplicate times, and stops at a row that steps back.
//
// Steps 2 to 4 keep their state by series number. Each lane has its own, and uses it on one goroutine, without locks.
// The Gate follows each series' latest row with a Tracker, which a reducer may use as well.
//
// A sort stores many rows. A Codebook lets it store a short code in place of each row's key.
package series
