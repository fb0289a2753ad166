package commands

import "slices"

// The flags that several commands share.

func inputFlags() []Flag {
	return grouped("Input",
		Flag{Name: "input-format", Value: "csv|tsv|ndjson|parquet", Help: "the format, if the content misleads"},
		Flag{Name: "delimiter", Short: "d", Value: "CHAR", Help: `the CSV delimiter; '\t' is a tab, and ' ' any run of blanks`},
		Flag{Name: "skip", Value: "N", Help: "the number of lines above the CSV header"},
		Flag{Name: "no-header", Help: "the first CSV row is data; columns are c1, c2..."},
		Flag{Name: "encoding", Value: "NAME", Help: "the encoding of text that is not UTF-8, such as windows-1252"},
		Flag{Name: "decimal", Value: "point|comma", Help: "the decimal mark, if the numbers do not show it"},
		Flag{Name: "null", Value: "TOKEN", Repeats: true, Help: "another cell that means missing, such as -9999"},
		Flag{Name: "on-bad-row", Value: "error|skip", Help: "stop at a row that cannot be read (the default), or drop and count it"},
		Flag{Name: "file-column", Value: "NAME", Help: "add a column that holds each row's file"},
	)
}

func samplerFlags() []Flag {
	return grouped("Input",
		Flag{Name: "sampler", Value: "NAME", Help: "read only the files that this named sampler chooses"},
		Flag{Name: "config", Value: "FILE", Help: "the file that defines the samplers (default: tsthin.json)"},
	)
}

func clockFlags() []Flag {
	return grouped("Time",
		Flag{Name: "time", Short: "t", Value: "COL", Repeats: true, Help: "the time column, or Date,Time to join two"},
		Flag{Name: "time-format", Value: "FORMAT", Help: "how times are spelled, in strftime codes"},
		Flag{Name: "start-date", Value: "DATE", Help: "the date of the first row, for a --time-format that has no year"},
		Flag{Name: "date-order", Value: "dmy|mdy|ymd", Help: "the order in dates such as 01/02/2026 and 26-01-02, if none shows it"},
		Flag{Name: "time-unit", Value: "s|ms|us|ns", Help: "the unit of numeric time"},
		Flag{Name: "input-tz", Value: "ZONE", Help: "the zone of times that have no offset"},
		Flag{Name: "ambiguous", Value: "earlier|later", Help: "which instant a clock reading that occurs twice means"},
	)
}

func timeFlags() []Flag {
	return slices.Concat(clockFlags(), grouped("Time",
		Flag{Name: "no-time", Help: "take rows as they come, numbered from 0 in each series"},
		Flag{Name: "tz", Value: "ZONE", Help: "the zone of windows and of times in flags (default: --input-tz)"},
		Flag{Name: "from", Value: "TIME", Help: "keep the rows at or after this time"},
		Flag{Name: "to", Value: "TIME", Help: "keep the rows before this time"},
	))
}

func keyFlags() []Flag {
	return grouped("Series", Flag{Name: "by", Short: "g", Value: "COLS", Repeats: true, Help: "the columns that tell series apart"})
}

func orderFlags() []Flag {
	return grouped("Series",
		Flag{Name: "on-duplicate", Value: "error|first|last|keep", Help: "for rows of a series with one time: stop (the default), keep one, or keep all"},
		Flag{Name: "sort", Help: "sort by time first, whether or not a series steps back"},
	)
}

func shardFlags() []Flag {
	return grouped("Series", Flag{Name: "shard", Value: "I/N", Help: "take only part I of N of the series, counting from 0"})
}

func runFlags() []Flag {
	return grouped("Run",
		Flag{Name: "memory", Value: "SIZE", Help: "the budget for buffered rows (default: 512MiB)"},
		Flag{Name: "temp-dir", Value: "DIR", Help: "where rows past the budget and copies of pipes go (default: $TMPDIR)"},
		Flag{Name: "threads", Value: "N", Help: "how many workers read and encode (default: all processors)"},
		Flag{Name: "verbose", Short: "v", Help: "print the closing line even when stderr is no terminal"},
		Flag{Name: "quiet", Short: "q", Help: "print nothing but errors"},
		Flag{Name: "help", Short: "h", Help: "show this help"},
	)
}

// rowFlags adds to its own the flags of a command that reads series and writes rows.
func rowFlags(own ...Flag) []Flag {
	return slices.Concat(grouped("Options", own...), keyFlags(), orderFlags(), shardFlags(), timeFlags(), inputFlags(), samplerFlags(), outputFlags(), runFlags())
}

func valuesFlag() Flag {
	return Flag{Name: "values", Short: "y", Value: "COLS", Repeats: true, Help: "the value columns (default: all numeric ones but time, keys and ids)"}
}

func windowFlags() []Flag {
	return []Flag{
		{Name: "size", Alias: "every", Value: "SIZE", Help: "the window: a duration such as 15m or 1d, or a number of rows"},
		{Name: "slide", Value: "SIZE", Help: "the step from one window to the next (default: --size)"},
		{Name: "origin", Value: "TIME", Help: "a time at which a window starts (default: the epoch)"},
	}
}
