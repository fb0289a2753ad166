package main

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const pipeline = "commands/internal/pipeline"

// mayImport is the table in docs/architecture.md. Each part may also import internal and itself.
var mayImport = map[string][]string{
	"":        {"commands"},
	"scripts": {"commands"},
	"commands": {
		pipeline, pipeline + "/layout", pipeline + "/explain",
		"readers", "readers/discover", "readers/infer", "readers/catalog", "windowing", "algo", "sampling", "writers",
	},
	pipeline: {
		pipeline + "/exec", pipeline + "/order", pipeline + "/layout", pipeline + "/explain",
		"readers", "readers/discover", "readers/infer", "readers/catalog", "windowing", "algo", "writers",
	},
	pipeline + "/exec":    {pipeline + "/order", pipeline + "/layout", "windowing", "algo"},
	pipeline + "/order":   {"windowing", "algo"},
	pipeline + "/layout":  {"windowing", "writers"},
	pipeline + "/explain": {"windowing"},
	"readers":             {"readers/discover", "readers/infer"},
	"readers/discover":    {},
	"readers/infer":       {},
	"readers/catalog":     {"readers", "readers/discover", "readers/infer"},
	"algo":                {"windowing"},
	"sampling":            {"windowing", "algo"},
}

// partOf returns the innermost listed folder that holds a package, or else its top-level folder.
func partOf(importPath string) string {
	folder := strings.TrimLeft(strings.TrimPrefix(importPath, "tsthin"), "/")
	for strings.Contains(folder, "/") && mayImport[folder] == nil {
		folder = path.Dir(folder)
	}
	return folder
}

func TestImportsFollowTheArchitecture(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		own := partOf(paths[0])
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "tsthin/") && !slices.Contains(append(mayImport[own], "internal", own), partOf(imported)) {
				t.Errorf("%s must not import %s", paths[0], imported)
			}
		}
	}
}
