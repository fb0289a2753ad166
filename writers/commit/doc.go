// Package commit publishes a file or a folder of chunks, whole or not at all.
//
// RefuseOverlap first makes sure that the output is none of the inputs.
//
// A single file is simple. Create locks a hidden file beside the target, and File.Commit syncs it and renames it
// over the target.
//
// A folder takes more steps:
//
//  1. OpenFolder takes the folder's lock, and surveys what earlier runs left there.
//  2. Folder.Stage creates each chunk in a hidden folder, the stage. Folder.Finish records its size and checksum.
//  3. Folder.Commit asks the caller for a plan, and writes a journal that names the chunks of both runs. It removes
//     the old manifest, moves the old chunks out and the new ones in, and puts the new manifest in place.
//     If a step fails, it undoes the moves.
//  4. Folder.Release removes the stage and the lock.
//
// So a folder has either a manifest and one whole result, or a journal from which the next run can tell which parts
// are whole. Every operation on a path goes through fsys.FS. Nothing here knows what is in a file.
package commit
