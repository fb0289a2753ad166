package source

import (
	"bytes"
	"fmt"
	"regexp"
	"sync"

	"tsthin/internal/fault"
	"tsthin/internal/table"
)

var foreignFormats = []struct{ magic, name string }{
	{"PK\x03\x04", "a zip archive or an Excel workbook; unpack it, or save the sheet as CSV"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
	{"\xfd7zXZ", "compressed with xz; pipe it through xz -dc"},
	{"BZh91AY", "compressed with bzip2; pipe it through bzip2 -dc"},
	{"\x04\x22\x4d\x18", "compressed with lz4; pipe it through lz4 -dc"},
	{"ARROW1", "an Arrow file; save it as Parquet"},
	{"Obj\x01", "an Avro file; save it as Parquet"},
	{"SQLite format 3", "an SQLite database; export the table as CSV"},
	{"\x89HDF", "an HDF5 file; save it as Parquet"},
	{"%PDF-", "a PDF document"},
	{"<!DOCTYPE", "an HTML or XML document, as a failed download often is"},
	{"<html", "an HTML document, as a failed download often is"},
	{"<?xml", "an XML document"},
}

var jsonArray = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[\s*([{\["\]]|-?[\d.]+\s*[,\]]|$)`) })

func controlBytes(data []byte) (count int) {
	for _, b := range data {
		if b < ' ' && b != '\t' && b != '\n' && b != '\r' && b != '\x1b' {
			count++
		}
	}
	return count
}

// isParquet lets a header such as PAR1,PAR2 be text.
func isParquet(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PAR1")) && (len(head) == 4 || controlBytes(head[:min(len(head), 32)]) > 0)
}

// FormatOf tells the format from the start of the content. It is empty for no content.
func (s *Source) FormatOf(head []byte) (table.Format, error) {
	if isParquet(head) {
		return table.Parquet, nil
	}
	text := bytes.TrimSpace(bytes.TrimPrefix(head, []byte(BOM)))
	refuse := func(what string) (table.Format, error) {
		return "", fault.Data(fmt.Sprintf("%s is %s", s.Name, what))
	}
	for _, foreign := range foreignFormats {
		if len(text) >= len(foreign.magic) && bytes.EqualFold(text[:len(foreign.magic)], []byte(foreign.magic)) {
			return refuse(foreign.name)
		}
	}
	_, secondLine, _ := bytes.Cut(text, []byte("\n"))
	switch control := controlBytes(head); {
	case len(head) == 0:
		return "", nil
	case control >= 4 && control*20 > len(head):
		return refuse("binary data, not CSV, NDJSON or Parquet (for UTF-16 without a byte order mark, give --encoding utf-16le)")
	case bytes.HasPrefix(text, []byte("{")), bytes.HasPrefix(secondLine, []byte(`{"`)):
		return table.NDJSON, nil
	case bytes.HasPrefix(text, []byte("[")) && jsonArray().Match(text):
		return refuse("a JSON array, but one object per line is needed: pipe it through jq -c '.[]' (if it is CSV, give --input-format csv)")
	}
	return table.CSV, nil
}
