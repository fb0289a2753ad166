// Package parts names the chunks of a split folder, and decides which of them a run replaces.
//
// A part is the chunks of one key and period. A Namer spells the folders of its
// key, and Of reads key and period back from a chunk's path. Given what a folder
// holds, Rule.Kept says which chunks stay whatever the run writes, and
// Rule.Plan which come and go. Nothing here touches a file.
package parts
