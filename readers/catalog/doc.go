// Package catalog knows facts about the input files, so that a run can choose among them without opening them.
//
//  1. Load makes a Catalog of the files. It takes their facts from the _index.json of their folders,
//     for each file that has not changed since (catalog.go, index.go).
//  2. Catalog.Inspect reads the files whose facts are missing, or their footers if those tell enough (inspect.go).
//  3. Catalog.Keep leaves the files that a sampler has chosen, and Catalog.Prune marks those that have
//     no row in a range of time (prune.go).
//  4. Catalog.Index records the facts for later runs.
//
// An index never changes a result. One that is stale, damaged or made with other flags only costs time.
package catalog
