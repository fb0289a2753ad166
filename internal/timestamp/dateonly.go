package timestamp

// PlaceDate is PlaceDay for a written date, which a space and a time of day would complete.
func (c *Clock) PlaceDate(date []byte) (int64, bool) {
	if c.Spelling.Format != "" {
		return 0, false
	}
	text := append(make([]byte, 0, Slack), date...)
	text = append(text, " 00:00:00"...)
	r, err := c.Spelling.Parse(text)
	if err != nil || r.HasOffset || r.layout.loose != (extent{start: len(date) + 1, end: len(text)}) {
		return 0, false
	}
	midnight, _, err := c.Place(r)
	return midnight, err == nil && (c.Zone == nil || !c.Zone.changesNearDay(midnight))
}
