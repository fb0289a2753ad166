// Package parts names the chunks of a split folder, and decides which of them a run replaces.
//
// A part is the chunks of one key and period, such as device=a/2026-01-31-000000.csv and its successors.
// A Namer spells the folders of a part's key, and Parse reads the key and the period back from a chunk's path.
// Given what a folder holds, Rule.Kept says which chunks stay whatever the run writes, and Rule.Plan says which
// chunks are added and deleted. After a killed run, Recover works out what the folder holds. Nothing here touches a file.
package parts
