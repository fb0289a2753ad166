package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tsthin/internal/store/s3/s3test"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in golden/ and the docs")

// TestMain puts the real main on the PATH as tsthin.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tsthin": main}) }

func TestGolden(t *testing.T) { runScripts(t, "golden", copyFixtures) }

// TestGoldenOnS3 gives each script an empty bucket, as $BUCKET.
func TestGoldenOnS3(t *testing.T) {
	runScripts(t, "golden/s3", func(env *testscript.Env) error {
		bucket := s3test.NewBucket(t)
		env.Vars = append(env.Vars, bucket.Environment()...)
		env.Setenv("BUCKET", strings.TrimSuffix(bucket.URL, "/"))
		return copyFixtures(env)
	})
}

func runScripts(t *testing.T, dir string, setup func(*testscript.Env) error) {
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Setup:               setup,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// copyFixtures gives each script its own copy of the shared input files.
func copyFixtures(env *testscript.Env) error {
	return errors.Join(
		os.CopyFS(env.WorkDir, os.DirFS("golden/data")),
		os.CopyFS(filepath.Join(env.WorkDir, "stored"), os.DirFS("golden/stored")),
		os.CopyFS(filepath.Join(env.WorkDir, "parquet"), os.DirFS("golden/parquet")),
	)
}

// exits is exec with an exact status: exits 3 tsthin m4 ...
func exits(script *testscript.TestScript, _ bool, words []string) {
	want, err := strconv.Atoi(words[0])
	script.Check(err)
	got := 0
	err = script.Exec(words[1], words[2:]...)
	if failure, failed := errors.AsType[*exec.ExitError](err); failed {
		got = failure.ExitCode()
	} else {
		script.Check(err)
	}
	if got != want {
		script.Fatalf("exit status %d, want %d", got, want)
	}
}
