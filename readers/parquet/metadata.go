package parquet

import (
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetmeta"
)

// Supply names the columns that the file lacks, and whose values come from the key folders in its path.
func (f *File) Supply(columns []string) { f.meta.Supplied = columns }

// Unite joins the metadata of a table's files.
// It settles whether their records end in labels, so it must be called before any record is kept.
func Unite(files []*File) (*parquetmeta.Inputs, error) {
	metas := make([]*parquetmeta.Input, len(files))
	for i, f := range files {
		metas[i] = f.meta
	}
	inputs, err := parquetmeta.Unite(metas)
	if err != nil {
		return nil, err
	}
	// The error means that the pandas indexes disagree. Only a job that copies rows to Parquet cares, and its writer reports it.
	labelling, _ := inputs.Labelling()
	for _, f := range files {
		f.endsInLabel = labelling != nil
		f.labels = nil
		if labelling.UsesRangeOf(f.meta) {
			f.labels = f.meta.Labels
		}
	}
	return inputs, nil
}

// visitDictionaries implements parquetmeta.Input.Dictionaries.
func (f *File) visitDictionaries(leaf int, visit func(value []byte) bool) (bool, error) {
	f, err := f.withRowGroups()
	if err != nil {
		return false, err
	}
	stream, err := f.source.OpenAt()
	if err != nil {
		return false, err
	}
	defer stream.Close()
	complete := true
	for _, group := range f.nonEmptyRowGroups() {
		c := f.openChunk(stream.At, group, leaf)
		if err := catchPanic(c.loadLeadingDictionary); err != nil {
			return false, c.explain(err, group.firstRow)
		}
		pageKinds := group.Columns[leaf].MetaData.EncodingStats
		if c.dictionaryPage == nil || slices.ContainsFunc(pageKinds, bypassesDictionary) {
			complete = false
		}
		for i := range c.dictionary.count {
			if !visit(c.leaf.Value(c.dictionary.at(i))) {
				return false, nil
			}
		}
	}
	return complete, nil
}

// loadLeadingDictionary decodes the chunk's first page if that is a dictionary.
func (c *columnChunk) loadLeadingDictionary() error {
	first, err := c.readHeader()
	if err != nil || first.header.Type != pq.DictionaryPage {
		return err
	}
	c.dictionaryPage = first
	_, err = c.loadDictionary()
	return err
}

// bypassesDictionary reports whether some data pages hold their values themselves, rather than indexes into the dictionary.
func bypassesDictionary(pages pq.PageEncodingStats) bool {
	return pages.PageType != pq.DictionaryPage && !usesDictionary(pages.Encoding)
}
