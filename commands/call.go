package commands

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"tsthin/commands/internal/flags"
	"tsthin/commands/internal/pipeline"
	"tsthin/internal/fault"
	"tsthin/internal/spill"
	"tsthin/internal/store"
	"tsthin/internal/store/disk"
	"tsthin/internal/store/s3"
	"tsthin/writers"
)

const defaultMemory = 512 << 20

// call is one command line: its flags, its inputs, and the values of the flags that commands share.
type call struct {
	Env
	ctx       context.Context
	command   Command
	flags     flags.Set
	arguments []string // the words that are neither flags nor their values

	// The shared flags store their values in the fields below. Where a command lacks a flag, the default stays.
	shared          pipeline.Options
	memory          int64
	sampler, config string
	isAnonymous     bool
	// afterParsing holds steps that run once all flags are read. They check and complete flags that depend on each other.
	afterParsing []func() error
}

func newCall(ctx context.Context, command Command, env Env) *call {
	c := &call{Env: env, ctx: ctx, command: command, memory: cmp.Or(env.Memory, defaultMemory)}
	c.shared = pipeline.Options{ReleaseBytes: env.ReleaseBytes, Stderr: env.Stderr, StderrIsTerminal: isTerminal(env.Stderr)}
	c.shared.Read.Threads = runtime.GOMAXPROCS(0)
	c.shared.Read.BlockSize = env.BlockSize
	c.shared.Read.FS = env.FS
	return c
}

func (c *call) parse(line []string) error {
	var err error
	c.arguments, err = c.flags.Parse(c.ctx, "tsthin "+c.command.Name, line)
	if err != nil {
		return err
	}
	for _, f := range c.flags.Given() {
		if err := c.refuseModeConflict(f); err != nil {
			return err
		}
		if f.Placeholder == "COLS" {
			c.shared.ColumnLists = append(c.shared.ColumnLists, f.Texts()...)
		}
		if f.IsTime() {
			c.shared.Read.TimeFlags = append(c.shared.Read.TimeFlags, f.Text())
		}
	}
	for _, step := range c.afterParsing {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// refuseModeConflict fails if --no-time or --stream is given, and the declaration of f rules that mode out.
func (c *call) refuseModeConflict(f *flags.Flag) error {
	switch {
	case c.shared.Read.NoTime && f.UsesTime:
		return fault.Usage("--no-time cannot go with " + f.String())
	case c.shared.Read.Live && f.NotLive != "":
		return fault.Usage("--stream cannot go with " + f.String() + f.NotLive)
	}
	return nil
}

// options returns the options for one run of the pipeline, with a new memory budget and no inputs yet.
func (c *call) options() pipeline.Options {
	o := c.shared
	o.Budget = &spill.Budget{Limit: c.memory, TempDir: o.Read.TempDir, FS: c.FS}
	o.Read.Budget = o.Budget
	o.Read.Store = c.newStore(o.Budget, c.isAnonymous)
	if o.Write != nil {
		o.Write = new(*o.Write) // A copy, so that c.shared stays as it is.
		o.Write.Store = c.outputStore(o)
		o.Write.Live = o.Read.Live
		o.Read.Strings = writers.NamedAsStrings(o.Write.Types)
		o.Write.Threads = o.Read.Threads
		o.Write.Budget = o.Budget
		o.Write.Version = Version()
	}
	return o
}

// newStore returns a store for both local files and S3 objects. It does not set S3 up until it is given a URL.
func (c *call) newStore(budget *spill.Budget, isAnonymous bool) store.Store {
	return store.Router{Disk: disk.Store{FS: c.FS}, Objects: s3.New(c.ctx, budget, isAnonymous)}
}

// outputStore returns the store to write to. It signs its requests even under --anonymous,
// so that a run can read a public bucket and write to the user's own.
func (c *call) outputStore(o pipeline.Options) store.Store {
	if c.isAnonymous {
		return c.newStore(o.Budget, false)
	}
	return o.Read.Store
}

// requireOne fails unless exactly one of the flags is given.
func (c *call) requireOne(choices ...*flags.Flag) error {
	given := 0
	var names []string
	for _, f := range choices {
		names = append(names, f.String())
		if f.IsGiven() {
			given++
		}
	}
	if given == 1 {
		return nil
	}
	list := fault.Enumerate(names)
	return fault.Usage(fmt.Sprintf("%s takes exactly one of %s (see tsthin %[1]s --help)", c.command.Name, list))
}

// runJob runs a job on the command's inputs.
func (c *call) runJob(job pipeline.Job) error {
	o, err := c.findWantedInputs(c.arguments, narrowing{})
	if err != nil {
		return err
	}
	return pipeline.Run(c.ctx, o, job)
}

// deliver writes a small result that is not a table, such as a report or a chart.
// It replaces the file at path, or writes to stdout if path is empty.
func (c *call) deliver(o pipeline.Options, path string, content []byte) error {
	target := writers.Options{Path: path, Stdout: c.Stdout, Store: c.outputStore(o), FS: c.FS}
	return writers.Deliver(c.ctx, target, pipeline.InputsToProtect(o.Inputs), content)
}
