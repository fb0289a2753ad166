// Package ndjson writes one JSON object per line, as NDJSON or as the elements of a JSON array.
//
// New quotes the keys once. A row that was read as NDJSON is a copy of its record, with any further cells added
// before the closing brace. Other rows are spelled cell by cell. encode.Lines puts the lines into files.
package ndjson
