package table

import "tsthin/internal/parquetmeta"

// JSONArray is the format of one array of objects. Its rows are spelled as those of NDJSON are.
const JSONArray Format = "json"

// Origin is what a writer must know to give rows back as they came.
type Origin struct {
	Format          Format
	HasOneDialect   bool   // all inputs have one dialect, so cells can be copied
	VerbatimColumns int    // if all records hold exactly the table's first n columns, n; otherwise zero
	Header          []byte // the header line of CSV records
	Headless        bool   // no input has a header line
	Delimiter       byte
	DecimalComma    bool
	GroupsByPoints  bool                // the decimal comma is certain, so 1.234 is a thousand and more
	Parquet         *parquetmeta.Inputs // the footers of Parquet inputs
}

// Nests reports whether a format has columns within others, which are named by their paths.
func (f Format) Nests() bool { return f != CSV }

// IsColumnar reports whether a format stores many rows column by column, rather than each row by itself.
func (f Format) IsColumnar() bool { return f == Parquet }

// NamesCells reports whether each record of a format names its own cells.
func (f Format) NamesCells() bool { return f == NDJSON }
