package infer

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"

	"tsthin/internal/table"
)

// inferKinds gives a kind to each column that has none, and makes those of --values numeric.
func (in *inference) inferKinds(ctx context.Context) error {
	s := in.schema
	named, err := s.Find("--values", in.flags.Numeric)
	if err != nil {
		return err
	}
	untyped := s.OfKind("", s.All())
	probed := slices.Concat(untyped, s.OfKind(table.TextColumn, named))
	if err := in.probe(ctx, probed); err != nil {
		return err
	}
	for _, column := range untyped {
		c := &s.Columns[column]
		p := in.profiles[column]
		switch {
		case in.learned.holdsValues[c.Name]:
			c.Kind = table.NumberColumn
		case in.holdsOnlyNullWordsAsText(column):
			c.Kind = table.TextColumn
		case p.cells == 0:
			c.Kind = cmp.Or(in.learned.kinds[c.Name], table.NumberColumn)
		default:
			c.Kind = p.kind()
		}
		c.Numerals = c.Kind == table.TextColumn && p.isNumerals()
		c.Integers = p.integers == p.numbers
		c.HasNulls = p.nulls+p.nullWords > 0
	}
	for _, column := range named {
		s.IsNamed[column] = true
		if c := &s.Columns[column]; c.Kind != table.NumberColumn {
			c.Kind = table.NumberColumn
			c.Leaf = nil
		}
	}
	in.inferUnits(probed)
	return nil
}

// holdsOnlyNullWordsAsText reports whether the probe has nothing but words such as NA in a column that is to be written as
// strings. Otherwise such a column is taken for numeric, and the words for nulls.
func (in *inference) holdsOnlyNullWordsAsText(column int) bool {
	p := in.profiles[column]
	return p.cells == 0 && p.hasSpelledNull && slices.Contains(in.flags.Strings, in.schema.Columns[column].Name)
}

func (p *profile) kind() table.Kind {
	switch {
	case p.mostly(p.numbers-p.quotedNumbers) && !p.isIdentifiers():
		return table.NumberColumn
	case p.isDates():
		return table.TimeColumn
	case p.bools == p.cells && p.nullWords == 0:
		return table.BoolColumn
	}
	return table.TextColumn
}

// isIdentifiers reports whether the cells are codes or phone numbers, which would lose a zero, a plus or digits as numbers.
func (p *profile) isIdentifiers() bool {
	isCodes := p.identifiers > 0 && p.integers == p.numbers
	isPhoneNumbers := p.cells > 0 && p.phoneNumbers == p.cells
	return isCodes || isPhoneNumbers
}

// isNumerals reports whether most cells read as numbers, whatever the column's kind is.
func (p *profile) isNumerals() bool { return p.cells > 0 && p.mostly(p.numbers) }

// IsBool reports whether text is "true" or "false", in upper or lower case.
func IsBool(text []byte) bool {
	return bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false"))
}

// findNumerals marks the text columns whose cells read as numbers, also where the input declares them text.
func (in *inference) findNumerals(ctx context.Context) error {
	s := in.schema
	texts := s.OfKind(table.TextColumn, s.Except(s.TimeColumns, s.Keys))
	if err := in.probe(ctx, texts); err != nil {
		return err
	}
	for _, column := range texts {
		s.Columns[column].Numerals = in.profiles[column].isNumerals()
	}
	return nil
}

// emptyColumns lists the columns whose kind is a guess: they are empty in the probe, and neither the input nor a flag gives a
// kind.
func (in *inference) emptyColumns() []int {
	s := in.schema
	return filter(s.All(), func(column int) bool {
		p := in.profiles[column]
		return p != nil && p.cells == 0 && s.Columns[column].Field == nil && !s.IsNamed[column] && !in.holdsOnlyNullWordsAsText(column)
	})
}

// FolderColumn describes a column that comes only from key=value folders. values has its value for each file, and an empty
// value is null. The values keep their text, so the column is numeric only if each is the usual spelling of an integer.
func FolderColumn(name string, values []string) table.Column {
	c := table.Column{Name: name, Kind: table.NumberColumn, Integers: true, FromPath: true}
	for _, value := range values {
		integer, err := strconv.ParseInt(value, 10, 64)
		switch {
		case value == "":
			c.HasNulls = true
		case err != nil || strconv.FormatInt(integer, 10) != value:
			c.Kind = table.TextColumn
		}
	}
	return c
}
