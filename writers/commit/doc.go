// Package commit publishes a folder of chunks, whole or not at all, in any store.
//
// RefuseOverlap first makes sure that the output is none of the inputs. The steps are then:
//
//  1. OpenFolder claims the folder, and takes an inventory of what earlier runs left there.
//  2. Folder.Stage creates each chunk in a hidden folder, the stage. Folder.Finish records its size and checksum.
//  3. Folder.Commit asks the caller for a plan, and writes a journal that names the chunks of both runs. It removes
//     the old manifest, moves the old chunks out and the new ones in, and puts the new manifest in place.
//     If a step fails, it undoes the moves.
//  4. Folder.Release removes the stage, and gives up the claim.
//
// So a folder has either a manifest and one whole result, or a journal from which the next run can tell which parts
// are whole. Nothing here knows what is in a file.
package commit
