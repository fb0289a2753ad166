package pipeline

// How --memory is shared out. At most one of the sorts is being filled at a time.

// fullSortMemory is for a sort of all rows, which needs to leave room only for the threads.
func (d *driver) fullSortMemory() int64 { return d.options.Budget.Limit - d.threadsReserve() }

// partialSortMemory is for a sort of the late rows, or of those that a sieve keeps.
func (d *driver) partialSortMemory() int64 { return d.options.Budget.Limit / 2 }

// neighbourSortMemory is for the sort that a search for neighbours may need.
func (d *driver) neighbourSortMemory() int64 { return d.options.Budget.Limit / 4 }

// sieveMemory is for the sieve of one lane.
func (d *driver) sieveMemory() int64 {
	return d.options.Budget.Limit / 16 / int64(d.findings.laneCount())
}

// sortedRowsMemory is how many bytes of the sorted rows may stay in memory during the main pass.
func (d *driver) sortedRowsMemory(p *attemptPlan) int64 {
	limit := d.options.Budget.Limit
	switch {
	case d.format.IsColumnar():
		return limit/2 - d.threadsReserve() // The other half is for the output's row groups.
	case p.Needs.UsesRowLogs:
		return limit / 2 // The other half is for the row logs and the threads' reserve.
	}
	return limit - d.threadsReserve()
}

// threadsReserve is for the rows that the threads are working on: 1/64 of the budget for each thread,
// but at least an eighth and at most a quarter in all.
func (d *driver) threadsReserve() int64 {
	limit := d.options.Budget.Limit
	forAllThreads := limit / 64 * int64(d.options.Read.Threads)
	return min(max(forAllThreads, limit/8), limit/4)
}

// keyMemory is for each grouper to remember keys.
func (d *driver) keyMemory() int {
	const baseKeyMemory = 8 << 20
	return int(baseKeyMemory+d.options.Budget.Limit/16) / max(d.options.Read.Threads, 1)
}
