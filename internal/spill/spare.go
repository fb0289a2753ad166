package spill

// Spare returns how much of the budget nobody holds just now. It serves buffers that only make a run quicker,
// and that shrink as the budget fills.
func (b *Budget) Spare() int64 { return max(b.Balance(), 0) }

// Balance is Spare, but negative if more than the budget is in use.
func (b *Budget) Balance() int64 {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.Limit - b.used
}

// Occupy counts bytes as used whether or not they fit, so that other buffers spill sooner. A negative number gives them back.
func (b *Budget) Occupy(bytes int64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.used += bytes
}
