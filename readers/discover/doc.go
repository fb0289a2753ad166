// Package discover turns the arguments of a command into a list of files. It opens none of the data.
//
// Find takes each argument in turn:
//
//  1. A file is taken whatever its name, and - is stdin (find.go).
//  2. An argument that names nothing may be a pattern, whose matches are taken in byte order (glob.go).
//  3. A folder is walked for visible files with a known extension (walk.go).
//  4. Folders named key=value on the way to a file become its partitions (partition.go).
//
// Two checks keep a folder from being misread. The folder of a Delta, Hudi or Iceberg table is refused
// (lakehouse.go), and a folder of chunks is compared with its manifest (manifest.go).
package discover
