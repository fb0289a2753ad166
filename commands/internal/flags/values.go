package flags

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tsthin/internal/fault"
	"tsthin/internal/number"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// Value says how a flag's text is converted, and which variable stores the result. The functions in this file make Values.
// What the variable holds before parsing is the flag's default.
type Value struct {
	store    func(*Flag) error // called only if the flag is given
	isSwitch bool
	isTime   bool
	choices  []string
}

// Switch is a flag without a value.
func Switch(variable *bool) Value {
	return Value{isSwitch: true, store: func(*Flag) error {
		*variable = true
		return nil
	}}
}

// single returns a Value that calls store, after checking that the flag is given only once and is not empty.
func single(store func(*Flag) error) Value {
	return Value{store: func(f *Flag) error {
		switch {
		case len(f.texts) > 1:
			return fault.Usage(f.String() + " is given more than once")
		case f.Text() == "":
			// This is most often a shell variable that was never set.
			return fault.Usage(f.String() + " needs a value")
		}
		return store(f)
	}}
}

// Parsed is a value that parse converts. An error of parse has to complete a sentence about the text, such as "must be even".
func Parsed[T any](variable *T, parse func(text string) (T, error)) Value {
	return single(func(f *Flag) error {
		value, err := parse(f.Text())
		if err != nil {
			return f.Refuse(err)
		}
		*variable = value
		return nil
	})
}

// Text is any text but the empty one.
func Text(variable *string) Value {
	return Parsed(variable, func(text string) (string, error) { return text, nil })
}

// ParsedList is a flag that may repeat. parse converts all its texts at once, and must return errors that are whole messages.
func ParsedList[T any](variable *T, parse func(texts []string) (T, error)) Value {
	return Value{store: func(f *Flag) error {
		value, err := parse(f.texts)
		if err != nil {
			return err
		}
		*variable = value
		return nil
	}}
}

// List is a flag that may repeat. Its texts are not split at commas, since a column's name may hold one.
func List(variable *[]string) Value {
	return ParsedList(variable, func(texts []string) ([]string, error) { return texts, nil })
}

// Choice is one of the given words, in upper or lower case.
func Choice[T ~string](variable *T, words ...T) Value {
	var options []Option[T]
	for _, word := range words {
		options = append(options, Option[T]{Word: string(word), Value: word})
	}
	return Options(variable, options)
}

// Option is a word, and the value that it stands for.
type Option[T any] struct {
	Word  string
	Value T
}

// Options is a choice of words that stand for values of another type.
func Options[T any](variable *T, options []Option[T]) Value {
	var words []string
	for _, option := range options {
		words = append(words, option.Word)
	}
	value := Parsed(variable, func(text string) (T, error) {
		if i := slices.Index(words, strings.ToLower(text)); i >= 0 {
			return options[i].Value, nil
		}
		return *variable, errors.New("must be one of " + strings.Join(words, ", "))
	})
	value.choices = words
	return value
}

// ParseInteger reads a whole number from least to most.
func ParseInteger(text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err == nil && least <= n && n <= most:
		return n, nil
	case least == math.MinInt64 && most == math.MaxInt64:
		return 0, errors.New("must be a whole number")
	case most == math.MaxInt64:
		return 0, fmt.Errorf("must be a whole number, at least %d", least)
	}
	return 0, fmt.Errorf("must be a whole number from %d to %s", least, humanize.Comma(most))
}

// Between is a whole number from least to most.
func Between[T int | int64](variable *T, least, most T) Value {
	return Parsed(variable, func(text string) (T, error) {
		n, err := ParseInteger(text, int64(least), int64(most))
		return T(n), err
	})
}

// AtLeast is a whole number with no upper limit.
func AtLeast(variable *int64, least int64) Value { return Between(variable, least, math.MaxInt64) }

// ParseBytes reads a size above zero, such as 64MiB.
func ParseBytes(text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	// humanize.ParseBytes would read 1,5GB as 15 GB.
	if err != nil || size == 0 || size > 1<<60 || strings.Contains(text, ",") {
		return 0, errors.New("must be a size such as 500kB, 64MiB or 1.5GB")
	}
	return int64(size), nil
}

// ParseShare reads a number from 0 to 1, or a percentage.
func ParseShare(text string) (float64, error) {
	// 12.3% is parsed as 12.3e-2, which rounds once. Parsing 12.3 and dividing by 100 would round twice.
	if percent, isPercentage := strings.CutSuffix(text, "%"); isPercentage {
		text = percent + "e-2"
	}
	if n, ok := number.Parse([]byte(text)); ok && n.Float >= 0 && n.Float <= 1 {
		return n.Float, nil
	}
	return 0, errors.New("must be from 0 to 1, or from 0% to 100%")
}

// Time is a time or a length of time. It is stored as text, since it can be converted only once the input's time axis is known.
func Time(variable *string) Value {
	value := Text(variable)
	value.isTime = true
	return value
}

// Duration is a length of time, such as 90s or, for numeric time, a plain number. The zero value is a flag that is not given.
type Duration struct {
	flag *Flag
}

// Length is a length of time. Duration.Ticks converts it, once the input's time axis is known.
func Length(variable *Duration) Value {
	value := single(func(f *Flag) error {
		variable.flag = f
		return nil
	})
	value.isTime = true
	return value
}

// IsGiven reports whether the flag is given, even with a length of zero.
func (d Duration) IsGiven() bool { return d.flag != nil }

// Ticks measures the duration on an axis. It is zero if the flag is not given.
func (d Duration) Ticks(axis timestamp.Axis) (int64, error) {
	if !d.IsGiven() {
		return 0, nil
	}
	ticks, err := axis.ParseLength(d.flag.Text())
	if err != nil {
		return 0, d.flag.Refuse(err)
	}
	return ticks, nil
}

// Period is the length of time windows that follow each other, such as 1d or 1mo.
func Period(variable **windowing.Spec) Value {
	value := single(func(f *Flag) error {
		spec, err := windowing.ParsePeriod(f.String(), f.Text())
		*variable = &spec
		return err
	})
	value.isTime = true
	return value
}
