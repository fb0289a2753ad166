package writers

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tsthin/internal/fault"
	"tsthin/internal/table"
	"tsthin/writers/internal/encode"
)

var (
	formatsByExtension = map[string]table.Format{
		".csv": table.CSV, ".tsv": table.TSV,
		".ndjson": table.NDJSON, ".jsonl": table.NDJSON, ".json": table.NDJSON,
		".parquet": table.Parquet, ".pq": table.Parquet,
	}
	compressionsByExtension = map[string]encode.Compression{".gz": encode.Gzip, ".zst": encode.Zstd}
	// unsupportedExtensions belong to formats that tsthin does not write rows in. Such a name would mislead.
	unsupportedExtensions = strings.Fields(".xlsx .xls .ods .png .svg .jpg .pdf .arrow .feather .avro .orc .zip .bz2 .xz")
)

// formatChoice is how the output is encoded.
type formatChoice struct {
	format      table.Format // never TSV, which is CSV with tabs
	requested   table.Format // by -f or by the path; empty if the format follows the input
	compression encode.Compression
}

// splitExtensions returns the extension of a path's format, and its compression: ".csv" and Gzip for data.csv.gz.
// The compression is empty if the name has none.
func splitExtensions(path string) (string, encode.Compression) {
	name := strings.ToLower(filepath.Base(path))
	compression := compressionsByExtension[filepath.Ext(name)]
	if compression != "" {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	return filepath.Ext(name), compression
}

// chooseFormat goes by the flags, then by the path, and then by the input's format, which may be empty.
func (o *Options) chooseFormat(input table.Format) (formatChoice, error) {
	extension, pathCompression := splitExtensions(o.Path)
	requested := cmp.Or(o.Format, formatsByExtension[extension])
	if o.Format == "" && extension == ".json" && input == table.JSONArray {
		requested = table.JSONArray // ".json" suits both NDJSON and an array, so an array stays an array.
	}
	if requested == "" && !o.IsChunked() && slices.Contains(unsupportedExtensions, extension) {
		return formatChoice{}, fault.Usage(fmt.Sprintf("-o %s: rows are written as .csv, .tsv, .ndjson or .parquet, "+
			"and pictures by tsthin plot; -f overrules the name", o.Path))
	}
	c := formatChoice{format: cmp.Or(requested, input, table.CSV), requested: requested}
	if c.format == table.Parquet && o.isOnTerminal() {
		// A terminal is shown the rows as plain CSV.
		return formatChoice{format: table.CSV, requested: requested, compression: encode.None}, nil
	}
	if c.format == table.Parquet {
		c.compression = cmp.Or(encode.Compression(o.Compression), encode.Zstd)
		return c, o.checkParquet(pathCompression)
	}
	if requested == table.TSV {
		c.format = table.CSV
	}
	c.compression = cmp.Or(encode.Compression(o.Compression), pathCompression, encode.None)
	return c, o.checkText(c)
}

func (o *Options) isOnTerminal() bool { return o.IsStdout() && o.IsTerminal }

// checkParquet refuses the options that do not go with Parquet.
func (o *Options) checkParquet(pathCompression encode.Compression) error {
	switch {
	case o.Live:
		return fault.Usage("--stream cannot write Parquet, which is of no use until it ends; choose -f csv or -f ndjson")
	case pathCompression != "" && !o.IsChunked():
		return fault.Usage(fmt.Sprintf("-o %s: Parquet compresses within the file; "+
			"drop the ending and use --compress, or choose another format with -f", o.Path))
	}
	return nil
}

// checkText refuses the options that do not go with CSV or JSON.
func (o *Options) checkText(c formatChoice) error {
	switch {
	case c.compression == encode.Snappy:
		return fault.Usage("--compress snappy is for Parquet only; text takes gzip or zstd")
	case len(o.Types) > 0:
		return fault.Usage("--type sets the type of a Parquet column, but the output is " + string(c.format))
	case c.compression != encode.None && o.isOnTerminal():
		return fault.Usage("--compress would put binary data on the terminal; give -o FILE or redirect the output")
	}
	return nil
}

// delimiter returns the input's delimiter, unless the user asked for TSV, or for CSV in place of tabs.
func (c formatChoice) delimiter(origin table.Origin) byte {
	switch {
	case c.requested == table.TSV:
		return '\t'
	case origin.Delimiter == 0, c.requested == table.CSV && origin.Delimiter == '\t':
		return ','
	}
	return origin.Delimiter
}

// extension returns what the name of a chunk ends with.
func (c formatChoice) extension(origin table.Origin) string {
	extension := "." + string(c.format)
	if c.format == table.Parquet {
		return extension
	}
	if c.format == table.CSV && c.delimiter(origin) == '\t' {
		extension = ".tsv"
	}
	for suffix, compression := range compressionsByExtension {
		if compression == c.compression {
			return extension + suffix
		}
	}
	return extension
}
