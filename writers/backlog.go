package writers

// rowSink writes rows to files, in portions of its own choice.
type rowSink interface {
	// isEnough reports whether these rows are worth a call of take, while more are still to come.
	isEnough(rows Encoded) bool
	// take writes some of the leading rows, and returns how many.
	take(rows Encoded) (int, error)
}

// backlog holds rows back until a sink has enough of them, as Parquet needs for a row group.
// It copies only the rows that the sink does not take at once.
type backlog struct{ waiting Encoded }

// offer passes on as many rows as the sink wants now, and keeps the rest.
func (b *backlog) offer(sink rowSink, rows Encoded) error {
	rows = b.afterWaiting(rows)
	offered := rows.Len()
	for rows.Len() > 0 && sink.isEnough(rows) {
		taken, err := sink.take(rows)
		if err != nil {
			return err
		}
		rows = rows.Slice(taken, rows.Len())
	}
	// If rows were waiting, afterWaiting has already added the new ones to them.
	isWaitingUpToDate := b.waiting.Len() > 0 && rows.Len() == offered
	if !isWaitingUpToDate {
		b.waiting.Reset()
		b.waiting.Append(rows)
	}
	return nil
}

// drain passes on the waiting rows and then the given ones, however few they are.
func (b *backlog) drain(sink rowSink, rows Encoded) error {
	rows = b.afterWaiting(rows)
	for rows.Len() > 0 {
		taken, err := sink.take(rows)
		if err != nil {
			return err
		}
		rows = rows.Slice(taken, rows.Len())
	}
	b.waiting.Reset()
	return nil
}

// afterWaiting returns the waiting rows followed by the given ones. If any are waiting, it adds the given rows to b.waiting.
func (b *backlog) afterWaiting(rows Encoded) Encoded {
	if b.waiting.Len() == 0 {
		return rows
	}
	b.waiting.Append(rows)
	return b.waiting
}

func (b *backlog) clear() { b.waiting.Reset() }
