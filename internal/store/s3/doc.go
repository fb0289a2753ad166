// Package s3 is the store.Store for s3:// paths, on any service that speaks the S3 protocol.
//
// Every request goes through the client, which signs it, retries it, and words its failure (client.go, failure.go).
//
// To read:
//
//  1. A browser lists a prefix once, and shows its keys as folders and files (browser.go).
//  2. An object is read in pieces, each by a ranged request that is pinned to its ETag (object.go, download.go).
//  3. A reader that is told what will be read makes a plan, whose pieces are fetched ahead in parallel (reader.go, plan.go).
//  4. One cache bounds the memory of all pieces (cache.go).
//
// To write:
//
//  1. An upload sends a file in parts while it is written. The object appears when the upload is completed (upload.go).
//  2. A folder is claimed by a lease: an object that is created by a conditional write, and renewed (lease.go).
//     The run makes no change in the folder once the lease may have expired (term.go).
//  3. Within the folder, a move is a copy on the server and then a deletion (folder.go).
package s3
