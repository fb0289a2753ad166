package parquet

import (
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetmeta"
)

// Supply names the columns that the file lacks and its path fills.
func (f *File) Supply(columns []string) { f.meta.Supplied = columns }

// Unite joins the metadata of a table's files. It settles whether their records end in labels, so it comes before any is kept.
func Unite(files []*File) (*parquetmeta.Inputs, error) {
	metas := make([]*parquetmeta.Input, len(files))
	for i, f := range files {
		metas[i] = f.meta
	}
	inputs, err := parquetmeta.Unite(metas)
	if err != nil {
		return nil, err
	}
	labelling, _ := inputs.Labelling() // Indexes that disagree stop only a job that copies rows to Parquet, when it plans them.
	for _, f := range files {
		f.endsInLabel = labelling != nil
		f.labels = nil
		if labelling.Takes(f.meta) {
			f.labels = f.meta.Labels
		}
	}
	return inputs, nil
}

// visitDictionaries is parquetmeta.Input.Dictionaries.
func (f *File) visitDictionaries(leaf int, visit func(value []byte) bool) (complete bool, err error) {
	stream, err := f.source.OpenAt()
	if err != nil {
		return false, err
	}
	defer stream.Close()
	complete = true
	l := &f.shape.leaves[leaf]
	next := int64(0)
	for _, group := range f.groups {
		row := next
		next += group.NumRows
		if group.NumRows == 0 {
			continue
		}
		meta := &group.Columns[leaf].MetaData
		c := newChunk(stream.At, f.source.Name, l, meta, row, group.NumRows)
		if err := guarded(c.loadLeadingDictionary); err != nil {
			return false, c.explain(err, row)
		}
		complete = complete && c.dictionaryPage != nil && !slices.ContainsFunc(meta.EncodingStats, bypassesDictionary)
		for i := range c.dictionary.count {
			if !visit(l.Value(c.dictionary.at(i))) {
				return false, nil
			}
		}
	}
	return complete, nil
}

// loadLeadingDictionary decodes the chunk's first page if that is a dictionary.
func (c *chunk) loadLeadingDictionary() error {
	first, err := c.readHeader()
	if err != nil || first.header.Type != pq.DictionaryPage {
		return err
	}
	c.dictionaryPage = first
	_, err = c.loadDictionary()
	return err
}

func bypassesDictionary(pages pq.PageEncodingStats) bool {
	return pages.PageType != pq.DictionaryPage && !isCoded(pages.Encoding)
}
