package parquet

import "tsthin/writers/internal/encode"

// limitedFile is a file that must not exceed a size. Each call of Write adds one row group, once that is known to fit.
type limitedFile struct {
	file
	footerSize int64 // the size that the footer would have if the file were closed now
}

// draft is an encoded row group that is not written yet.
type draft struct {
	entry      []byte // for the footer
	size       int64  // of the encoded chunks
	footerSize int64  // the size that the footer would have if this were the last row group
}

// room returns how many bytes are left for row groups, if the footer has the given size.
func (f *limitedFile) room(footerSize int64) int64 { return f.limit - f.offset() - footerSize }

// WantedBytes aims a little short of the limit, as a row group that proves too large has to be encoded again.
func (f *limitedFile) WantedBytes() int {
	fittingBytes := 0.95 * float64(f.room(f.footerSize)) / f.compressionRatio
	return int(min(groupSize, max(fittingBytes, 0)))
}

// Write encodes some of the leading rows as a row group. If the group does not fit, Write tries again with fewer rows.
func (f *limitedFile) Write(rows encode.Encoded) (int, error) {
	// The last tenth of a file is not worth a small row group.
	if f.rows > 0 && f.room(f.footerSize) < f.limit/10 {
		return 0, nil
	}
	count := max(rows.Within(int64(f.WantedBytes())), 1)
	for {
		taken := rows.Slice(0, count)
		g := f.newGroup()
		g.addRecords(taken)
		d, err := f.draftGroup(g)
		if err != nil {
			return 0, err
		}
		room := f.room(d.footerSize)
		recordBytes := float64(len(taken.Bytes()))
		f.compressionRatio = float64(d.size) / max(recordBytes, 1)
		isOnlyRow := count == 1 && f.rows == 0
		if d.size <= room || isOnlyRow {
			f.footerSize = d.footerSize
			err = f.writeGroup(g, d.entry)
			f.recycle(g)
			return count, err
		}
		f.recycle(g)
		if count == 1 {
			return 0, nil
		}
		// The next try scales the rows down to the room that is left, with a margin of a tenth.
		fittingRows := rows.Within(int64(0.9 * recordBytes * float64(room) / float64(d.size)))
		count = min(max(fittingRows, 1), count-1)
	}
}

func (f *limitedFile) draftGroup(g *group) (draft, error) {
	g.moved = f.moved || f.labels.showMovedRows(g, f.rows)
	g.startEncoding(f.writtenChunks(g), f.chunkEncoders, f.limit)
	if err := g.wait(); err != nil {
		return draft{}, err
	}
	entry, size, err := f.footerEntry(g)
	if err != nil {
		return draft{}, err
	}
	head, tail, err := f.footerHeadAndTail(len(f.entries)+1, f.rows+g.rows, g.moved)
	footerSize := f.entriesSize + int64(len(head)+len(entry)+len(tail)+trailerSize)
	return draft{entry: entry, size: size, footerSize: footerSize}, err
}
