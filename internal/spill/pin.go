package spill

// Pin ends the adding, for a sorter that is read while other buffers fill.
// To leave them room, what it holds beyond some bytes moves to disk. The rest follows if Require needs its place.
func (s *Sorter) Pin(most int64) error {
	s.mutex.Lock()
	defer s.unlock()
	if excess := s.share.held - most; excess > 0 {
		if err := s.spill(excess); err != nil {
			return err
		}
	}
	s.Budget.pin(s, s.share.held)
	return nil
}

// makeWay frees at least so many bytes of a pinned sorter, if it holds them.
// Stretches may point to the blocks by now, so the segments go to disk as they are, without a merge.
func (s *Sorter) makeWay(bytes int64) error {
	s.mutex.Lock()
	defer s.unlock()
	s.moving.Lock()
	defer s.moving.Unlock()
	defer func() { s.Budget.pin(s, s.share.held) }()
	most := s.share.held - bytes
	for _, segment := range s.segments {
		cost := segment.cost()
		if cost == 0 || s.share.held <= most {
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
