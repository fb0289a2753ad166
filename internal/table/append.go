package table

// AppendFrom appends the numbers of another column from lo up to hi.
func (c *Numbers) AppendFrom(other *Numbers, lo, hi int) {
	if len(c.Residuals)+len(other.Residuals) == 0 {
		c.Floats = append(c.Floats, other.Floats[lo:hi]...)
		c.HasNull = c.HasNull || other.HasNull
		return
	}
	for i := lo; i < hi; i++ {
		c.Push(other.At(i))
	}
}

// ShareFrom appends some texts of another column that has the same base. Only those beyond the base are copied.
func (c *Texts) ShareFrom(other *Texts, lo, hi int) {
	start := len(c.Spans)
	c.Spans = append(c.Spans, other.Spans[lo:hi]...)
	if other.Size() <= len(other.Base)+1 {
		return
	}
	for i, span := range c.Spans[start:] {
		if int(span.End) > len(c.Base) {
			c.Set(start+i, other.At(lo+i))
		}
	}
}
