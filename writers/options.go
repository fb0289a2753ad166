package writers

import (
	"fmt"
	"os"

	"tsthin/internal/fsys"
	"tsthin/internal/spill"
	"tsthin/internal/store"
	"tsthin/internal/table"
	"tsthin/internal/timestamp"
	"tsthin/writers/internal/parts"
)

// Replace is a value of --replace.
type Replace = parts.Replace

// ReplaceRange replaces the periods between two bounds.
const ReplaceRange = parts.Range

// Periods describes the periods of --split-every.
type Periods struct {
	Every, Zone string // in canonical form, so that those of two runs can be compared as text
	From, To    string // under ReplaceRange: the names of the first period that is replaced, and of the one after the last
}

// Options say where and how to write. Zero values follow the path, or else the input.
type Options struct {
	Path        string
	Format      table.Format
	Compression string
	Types       []string // COL=TYPE
	TimeUnit    string   // of --output-time. The rows come with their times converted.

	ChunkRows, ChunkBytes int64
	SplitBy               []string
	// Periods works out the periods of --split-every for the rows' time axis. It is nil without that flag.
	Periods func(timestamp.Axis) (Periods, error)
	Replace Replace

	Stdout     *os.File
	IsTerminal bool // stdout is a terminal
	Live       bool // rows go out at once, and are never taken back
	Threads    int
	Store      store.Store
	FS         fsys.FS // for stdout, devices and FIFOs
	Budget     *spill.Budget
	Version    string // of tsthin, for the formats that name their writer
}

// IsChunked reports whether the output is a folder.
func (o *Options) IsChunked() bool {
	endsInSlash := o.Path != "" && os.IsPathSeparator(o.Path[len(o.Path)-1])
	return endsInSlash || o.ChunkRows > 0 || o.ChunkBytes > 0 || o.IsSplit()
}

// IsSplit reports whether the rows are split by key or by period, with --split-by or --split-every.
func (o *Options) IsSplit() bool { return len(o.SplitBy) > 0 || o.Periods != nil }

// IsStdout reports whether no path is given.
func (o *Options) IsStdout() bool { return o.Path == "" || o.Path == "-" }

// check reports what is wrong with the options whatever the input is.
func (o *Options) check() error {
	if err := store.CheckURL(o.Path); err != nil {
		return fmt.Errorf("the output: %w", err)
	}
	if o.Format == "" && !o.Live {
		return nil // The format may yet follow the input.
	}
	_, err := o.chooseFormat("")
	return err
}
