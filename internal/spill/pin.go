package spill

// Pin ends the adding, for a sorter that is read while other buffers fill. To leave room for those, the sorter
// keeps at most maxBytes in memory and moves the rest to disk. It spills more later only if Budget.Require needs the room.
func (s *Sorter) Pin(maxBytes int64) error {
	s.mutex.Lock()
	defer s.unlock()
	if excess := s.share.held - maxBytes; excess > 0 {
		if err := s.spill(excess); err != nil {
			return err
		}
	}
	s.Budget.pin(s, s.share.held)
	return nil
}

// spillPinned frees the given number of bytes or more, or else all that the sorter holds.
// Stretches may point to the blocks by now, so the segments go to disk as they are, without a merge.
func (s *Sorter) spillPinned(bytes int64) error {
	s.mutex.Lock()
	defer s.unlock()
	s.blockMoves.Lock()
	defer s.blockMoves.Unlock()
	defer func() { s.Budget.pin(s, s.share.held) }()
	target := s.share.held - bytes
	for _, segment := range s.segments {
		cost := segment.cost()
		if cost == 0 || s.share.held <= target {
			continue
		}
		if err := s.files[0].store(s.Budget, segment); err != nil {
			return err
		}
		s.share.force(-cost)
	}
	return nil
}

// pin notes how much a pinned sorter holds.
func (b *Budget) pin(sorter *Sorter, bytes int64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if bytes == 0 {
		delete(b.pinned, sorter)
		return
	}
	if b.pinned == nil {
		b.pinned = map[*Sorter]int64{}
	}
	b.pinned[sorter] = bytes
}
