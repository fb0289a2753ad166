package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v3"

	"tsthin/internal/fault"
	"tsthin/internal/timestamp"
	"tsthin/windowing"
)

// call reads the flags of one command line. It keeps the first error, so that
// a command can read them all and check once. A flag that the command lacks reads as not given.
type call struct {
	Env
	ctx     context.Context
	command Command
	parsed  *cli.Command
	err     error
}

func (c *call) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *call) refuse(message string) { c.fail(fault.Usage(message)) }

// check takes an error that completes a sentence about a flag's value.
func (c *call) check(name string, err error) {
	if err != nil {
		c.fail(windowing.FlagError(dashed(name), c.text(name), err))
	}
}

func (c *call) has(name string) bool {
	f, known := c.command.flag(name)
	return known && c.parsed.IsSet(name) && (f.Value != "" || c.parsed.Bool(name))
}

func (c *call) list(name string) []string {
	if f, _ := c.command.flag(name); !c.has(name) || f.Value == "" {
		return nil
	}
	return c.parsed.StringSlice(name)
}

// text refuses an empty value, which is most often a shell variable that was never set.
func (c *call) text(name string) string {
	switch values := c.list(name); {
	case len(values) == 0:
		return ""
	case len(values) > 1:
		c.refuse(dashed(name) + " is given more than once")
	case values[0] == "":
		c.refuse(dashed(name) + " needs a value")
	}
	return c.list(name)[0]
}

// integer is zero if the flag is not given.
func (c *call) integer(name string, least, most int64) int64 {
	if !c.has(name) {
		return 0
	}
	n, err := strconv.ParseInt(c.text(name), 10, 64)
	switch {
	case (err != nil || n < least) && most == math.MaxInt64:
		c.check(name, fmt.Errorf("must be a whole number, at least %d", least))
	case err != nil || n < least || n > most:
		c.check(name, fmt.Errorf("must be a whole number from %d to %s", least, humanize.Comma(most)))
	}
	return n
}

func (c *call) count(name string) int64 { return c.integer(name, 1, math.MaxInt64) }

// choice takes the choices from the flag's placeholder.
func (c *call) choice(name string) string {
	f, _ := c.command.flag(name)
	value, choices := strings.ToLower(c.text(name)), strings.Split(f.Value, "|")
	if c.has(name) && !slices.Contains(choices, value) {
		c.check(name, errors.New("must be one of "+strings.Join(choices, ", ")))
	}
	return value
}

func (c *call) bytes(name string) int64 {
	if !c.has(name) {
		return 0
	}
	// The parser would read 1,5GB as 15 GB.
	size, err := humanize.ParseBytes(c.text(name))
	if err != nil || size == 0 || size > 1<<60 || strings.Contains(c.text(name), ",") {
		c.check(name, errors.New("must be a size such as 500kB, 64MiB or 1.5GB"))
	}
	return int64(size)
}

func (c *call) zone(name string) *timestamp.Zone {
	if !c.has(name) {
		return nil
	}
	zone, err := timestamp.LoadZone(c.text(name))
	c.check(name, err)
	return zone
}

// oneOf insists on just one of some flags.
func (c *call) oneOf(names ...string) {
	if given := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !c.has(name) }); len(given) == 1 {
		return
	}
	spelled := make([]string, len(names))
	for i, name := range names {
		spelled[i] = dashed(name)
	}
	last := len(spelled) - 1
	c.refuse(fmt.Sprintf("%s takes exactly one of %s and %s (see tsthin %[1]s --help)", c.command.Name, strings.Join(spelled[:last], ", "), spelled[last]))
}

// needs refuses each of some flags unless another is given too.
func (c *call) needs(needed string, names ...string) {
	for _, name := range names {
		if c.has(name) && !c.has(needed) {
			c.refuse(dashed(name) + " goes with " + dashed(needed))
		}
	}
}

// excludes refuses each of some flags beside another.
func (c *call) excludes(name, why string, others ...string) {
	for _, other := range others {
		if c.has(name) && c.has(other) {
			c.refuse(fmt.Sprintf("%s cannot go with %s%s", dashed(name), dashed(other), why))
		}
	}
}
