// Package source turns a file or a pipe into bytes that can be read any number of times, decompressed and as UTF-8.
//
// A reader takes these steps:
//
//  1. New prepares a Source. A regular file is opened anew for each reading. Anything else counts as a pipe,
//     whose bytes are kept, in memory and then in a temporary file, so that the run can start over.
//  2. Identify finds the compression and the encoding, and FormatOf the format of the content.
//  3. Open starts a Stream at the first byte of the content. OpenAt does so for a format that reads at offsets.
//  4. Verify checks, after a reading, that a file is still the one that was found.
//  5. Close drops what is kept of a pipe.
//
// Whether the input is live is settled in New, which picks how Stream.ReadMore reads.
// All other code goes by the Stop that ReadMore returns.
package source
