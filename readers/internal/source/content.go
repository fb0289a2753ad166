package source

import (
	"bytes"
	"fmt"
	"regexp"
	"sync"

	"tsthin/internal/fault"
	"tsthin/internal/table"
)

// foreignFormats are the files that people mistake for input, each with the way to convert it.
var foreignFormats = []struct{ magic, description string }{
	{magic: "PK\x03\x04", description: "a zip archive or an Excel workbook; unpack it, or save the sheet as CSV"},
	{magic: "\xd0\xcf\x11\xe0", description: "an Excel workbook; save the sheet as CSV"},
	{magic: "\xfd7zXZ", description: "compressed with xz; pipe it through xz -dc"},
	{magic: "\x04\x22\x4d\x18", description: "compressed with lz4; pipe it through lz4 -dc"},
	{magic: "ARROW1", description: "an Arrow file; save it as Parquet"},
	{magic: "Obj\x01", description: "an Avro file; save it as Parquet"},
	{magic: "SQLite format 3", description: "an SQLite database; export the table as CSV"},
	{magic: "\x89HDF", description: "an HDF5 file; save it as Parquet"},
	{magic: "%PDF-", description: "a PDF document"},
	{magic: "<!DOCTYPE", description: "an HTML or XML document, as a failed download often is"},
	{magic: "<html", description: "an HTML document, as a failed download often is"},
	{magic: "<?xml", description: "an XML document"},
}

// isBzip2 recognises the start of a bzip2 file, in which a digit for the level of compression stands between two fixed parts.
func isBzip2(head []byte) bool {
	afterName, hasName := bytes.CutPrefix(head, []byte("BZh"))
	return hasName && len(afterName) > 0 && bytes.HasPrefix(afterName[1:], []byte("1AY&SY"))
}

// otherArray matches the start of a JSON array of anything but objects, but not a CSV header such as [time],[value].
var otherArray = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\[\s*([\["]|-?[\d.]+\s*[,\]]|null\s*,)`)
})

// FormatOf tells the format from the start of the content. It is empty for no content.
func (s *Source) FormatOf(head []byte) (table.Format, error) {
	if len(head) == 0 {
		return "", nil
	}
	if isParquet(head) {
		return table.Parquet, nil
	}
	text := bytes.TrimSpace(bytes.TrimPrefix(head, []byte(BOM)))
	for _, foreign := range foreignFormats {
		if len(text) >= len(foreign.magic) && bytes.EqualFold(text[:len(foreign.magic)], []byte(foreign.magic)) {
			return "", s.refusal(foreign.description)
		}
	}
	switch {
	case isBzip2(head):
		return "", s.refusal("compressed with bzip2; pipe it through bzip2 -dc")
	case isBinary(head):
		return "", s.refusal("binary data, not CSV, NDJSON or Parquet " +
			"(for UTF-16 without a byte order mark, give --encoding utf-16le)")
	case IsArrayOfObjects(head):
		return table.JSONArray, nil
	case isNDJSON(text):
		return table.NDJSON, nil
	case bytes.HasPrefix(text, []byte("[")) && otherArray().Match(text):
		return "", s.refusal(describeArray(text) + " to read that (if it is CSV, give --input-format csv)")
	}
	return table.CSV, nil
}

// describeArray says what kind of array a text is, and which command converts it. The text must match otherArray.
func describeArray(text []byte) string {
	if bytes.TrimSpace(text[1:])[0] == '[' {
		return "a JSON array of arrays, not of objects; pipe it through jq -r '.[] | @csv'"
	}
	firstLine, rest, _ := bytes.Cut(text, []byte("\n"))
	if bytes.HasSuffix(bytes.TrimSpace(firstLine), []byte("]")) && bytes.HasPrefix(rest, []byte("[")) {
		return "a JSON array on each line, not an object; pipe it through jq -r '@csv'"
	}
	return "a JSON array of single values, not of objects; pipe it through jq -c '{value: .[]}'"
}

// IsArrayOfObjects reports whether head starts like a JSON array of objects, or like an empty array.
func IsArrayOfObjects(head []byte) bool {
	rest, isArray := bytes.CutPrefix(bytes.TrimSpace(bytes.TrimPrefix(head, []byte(BOM))), []byte("["))
	rest = bytes.TrimSpace(rest)
	return isArray && (len(rest) == 0 || rest[0] == '{' || rest[0] == ']')
}

func (s *Source) refusal(description string) error {
	return fault.Data(fmt.Sprintf("%s is %s", s.Name, description))
}

// isParquet asks for more than the magic number, so that a header such as PAR1,PAR2 stays text.
func isParquet(head []byte) bool {
	if !bytes.HasPrefix(head, []byte("PAR1")) {
		return false
	}
	return len(head) == 4 || countControlBytes(head[:min(len(head), 32)]) > 0
}

// isNDJSON looks at the second line too, since the first may have lost its start, as after tail -c.
func isNDJSON(text []byte) bool {
	_, secondLine, _ := bytes.Cut(text, []byte("\n"))
	return bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(secondLine, []byte(`{"`))
}

// isBinary reports whether head has too many control bytes to be text. Text may have three, or up to one byte in twenty.
func isBinary(head []byte) bool {
	count := countControlBytes(head)
	return count >= 4 && count*20 > len(head)
}

// countControlBytes does not count the control bytes that are usual in text: tabs, line ends and the escapes of coloured logs.
func countControlBytes(data []byte) int {
	count := 0
	for _, b := range data {
		if b < ' ' && b != '\t' && b != '\n' && b != '\r' && b != '\x1b' {
			count++
		}
	}
	return count
}
