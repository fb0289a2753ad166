package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tsthin/commands"
	"tsthin/internal/store/s3/s3test"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(sh|console)\n(.*?)^```$")
	// These build, test or install tsthin rather than use it.
	upkeep = regexp.MustCompile(`(?m)^(go (test|install|tool|run \./)|scripts/|\.ci/|sudo |spark-submit ).*\n`)
)

// exampleBucket stands for a bucket of the test's own.
const exampleBucket = "s3://my-bucket/"

// shell runs scripts in a copy of the sample data, and returns all that they print.
func shell(t *testing.T) func(script string) (output string, status int) {
	if runtime.GOOS == "windows" {
		t.Skip("the examples are for bash")
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("golden/data")); err != nil {
		t.Fatal(err)
	}
	bucket := s3test.NewBucket(t).URL
	return func(script string) (string, int) {
		script = upkeep.ReplaceAllString(script, "")
		script = strings.NewReplacer("go run .", "tsthin", "golden/data/", "", exampleBucket, bucket).Replace(script)
		bash := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
		bash.Dir = dir
		bash.Env = append(os.Environ(), "LC_ALL=C")
		output, _ := bash.CombinedOutput()
		return strings.ReplaceAll(string(output), bucket, exampleBucket), bash.ProcessState.ExitCode()
	}
}

// TestDocs runs each sh block, which must succeed, and each console block, which must print what it shows.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md") {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			run := shell(t)
			actual := codeBlock.ReplaceAllStringFunc(string(text), func(block string) string { return replay(t, block, run) })
			if *update && actual != string(text) {
				if err := os.WriteFile(page, []byte(actual), 0o666); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func replay(t *testing.T, block string, run func(string) (string, int)) string {
	if _, err := exec.LookPath("jq"); err != nil && strings.Contains(block, "jq ") {
		t.Skip("the rest of the page needs jq")
	}
	parts := codeBlock.FindStringSubmatch(block)
	if parts[1] == "sh" {
		if output, status := run(parts[2]); status != 0 {
			t.Errorf("%s\nexits with %d:\n%s", block, status, output)
		}
		return block
	}
	actual := "```console\n"
	for line := range strings.Lines(parts[2]) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			output, status := run(command)
			actual += line + output
			if status != 0 {
				actual += fmt.Sprintf("(exit %d)\n", status)
			}
		}
	}
	actual += "```"
	if actual != block && !*update {
		t.Errorf("the page shows\n%s\nbut the run gives\n%s", block, actual)
	}
	return actual
}

func TestHelpExamples(t *testing.T) {
	for _, command := range commands.All() {
		for _, example := range command.Examples {
			if output, status := shell(t)(example.Line); status != 0 {
				t.Errorf("%s exits with %d:\n%s", example.Line, status, output)
			}
		}
	}
}

var (
	localLink = regexp.MustCompile(`\]\(([^:)#]*)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// notInAnchor is what GitHub drops from a heading to make its anchor.
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md", "CHANGELOG.md") {
		text, _ := os.ReadFile(page)
		for _, link := range localLink.FindAllStringSubmatch(string(text), -1) {
			path := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			target, err := os.ReadFile(path)
			if err != nil || link[2] != "" && !slices.Contains(anchorsOf(string(target)), link[2]) {
				t.Errorf("%s has the broken link %s", page, link[0])
			}
		}
	}
}

func anchorsOf(text string) []string {
	var anchors []string
	for _, found := range heading.FindAllStringSubmatch(text, -1) {
		anchors = append(anchors, strings.ReplaceAll(strings.ToLower(notInAnchor.ReplaceAllString(found[1], "")), " ", "-"))
	}
	return anchors
}
