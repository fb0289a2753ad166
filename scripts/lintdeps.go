//go:build ruleguard

// Package scripts keeps the import of lint/rules.go in the main go.mod, which is where the linter looks it up.
package scripts

import _ "github.com/quasilyte/go-ruleguard/dsl"
