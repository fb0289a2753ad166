// Package source turns a file or a pipe into bytes that can be read any number of times, decompressed and as UTF-8.
//
// A reader takes these steps:
//
//  1. New prepares a Source. A regular file is opened anew for each reading. Anything else counts as a pipe,
//     whose bytes are copied, to memory and then to a temporary file, so that the job can start over.
//  2. Identify finds the compression and the encoding, and FormatOf the format of the content.
//  3. Open starts a Stream at the first byte of the content. OpenAt does so for a format that reads at offsets.
//  4. Verify checks, after a reading, that a file is still the one that was found.
//  5. Close drops the copy of a pipe.
//
// Only New looks at whether the input is live, to pick how Stream.ReadMore reads.
// All other code acts on the Stop that ReadMore returns.
package source
